//! Phrases that ask for no more calls, announce a transfer, or tell of distress.

use earwitness_evidence::text::Lexicon;

use super::AlertCategory::{self, *};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Phrase {
    /// Asks for no more calls, unless what follows limits it.
    Stop,
    Transfer,
    Distress(AlertCategory),
    /// A figure of speech that hides one of the others.
    Nothing,
}

use Phrase::*;

#[rustfmt::skip]
pub(super) static PHRASES: Lexicon<Phrase> = Lexicon::new(&[
    ("(don't|do not|dont|never|don't you|do not ever|don't ever|don't you ever|not to) (call|ring|phone|contact|bother|dial) \
      [me|us|here|this number|this line|this phone|this house|(my|the|our) (number|phone|house|restaurant|shop|office|business)] [ever] (again|anymore|any more|ever)|\
      (don't|do not|never|please not) (call|ring|phone|contact) (me|us|here|back|this number|this line|this house)|not to be (called|contacted)|if you (call|ring|phone) [me|us|here|this number] (one more time|once more)|\
      (stop|quit|cease) (calling|ringing|phoning|contacting|bothering|harassing|pestering)|(stop|cease|end) (these|the|all|your|all these|with the) [phone] (calls|contact)|\
      (calls|calling) (have|has|need|needs) to stop|(calls|calling) (must|to) stop|no (more|further) [phone] (calls|contact)|\
      (take|get|strike|cross|scratch) (me|us|my (number|name|details)|our (number|name|details)|this number) off|\
      (remove|delete|erase|lose|forget|blacklist) (me|us|my (number|details|information|info)|our (number|details)|this number)|\
      (be|number) (removed|taken off|deleted)|do not call (list|registry|register)|(no|don't) call list|unsubscribe|opt (me|us) out|(to|i'm|i am) (opt|opting) out|\
      (don't|do not|never) (want|wish) [to (get|receive|be)|you|you to|you people|anyone] [any|any more|more] [of] [these|your|those] [phone] (calls|called|contacted|calling|call)|\
      (don't|do not|never) want to hear from you|leave (me|us) alone|(revoke|withdraw|withdrawing|revoking) [my] consent|last time you (call|ring)|(were|was|be) the last time you (called|rang|phoned)|\
      not to (call|ring|phone|telephone|contact) (me|us|this number)|\
      (don't|do not|never|not to) (call|ring|phone|telephone) (him|her|my (mother|father|mum|mom|dad|wife|husband)) again|never by (phone|telephone)", Stop),
    ("(電話|連絡|でんわ)[を|は][もう](して|かけて|掛けて)こないで|(二度と|もう|今後|今後は|今後一切|これ以上)[の][お|ご](電話|連絡)[を|は][一切](しないで|かけないで|不要|いりません|結構|お断り|控えて|お控え|ご遠慮)|以後の[お|ご](電話|連絡)は(お控え|ご遠慮|不要|結構)|\
      (二度と|もう)(かけて|掛けて)こないで|(二度と|もう)かけないで|(電話|連絡)[を|は|するのは|するのを](やめて|止めて)|(リスト|名簿)から[番号を](外|はず|削除|消)|番号を(削除|消して)|迷惑(です|なんで|なので)", Stop),
    ("(transfer|transferring|connect|connecting|forward|forwarding|switch|switching|patch|patching|route|routing) (you|your call|the call)|\
      (put|putting|pop|popping|pass|passing|hand|handing|send|sending|bounce|get|getting) you (through|over|across|on to|onto|on with)|(pass|passing|hand|handing) you (to|off|along)|\
      (let me|i'll|i will|i'm going to) [just|go|go and] (get|grab|fetch|find) (someone|somebody|him|her|my (colleague|manager|supervisor)|(the|a|our|my) (manager|host|hostess|owner|supervisor|colleague|wife|husband|partner|boss|mum|mom|dad))|here (he|she) is|here's my (wife|husband|colleague|manager|partner)|(try|trying) (his|her|their) (extension|line)|give (him|her|them) the phone|here (talk|speak) to|(will|can) take (it from here|over)|\
      (put|putting) (him|her|them) on|(pass|passing|hand|handing|give) the phone|\
      (お|を)(つなぎ|繋ぎ)(し|いた|致)|(に|と)(代|替|か)わ(ります|るね)|転送(し|いた|致)|(お|に)回しし", Transfer),
    ("heart attack|(having|had) a (stroke|seizure|fit)|(chest|heart) (pain|pains|hurts)|chest (is|feels) [really|so|very] (tight|heavy|crushed)|(arm|face|side)('s| is| has) [gone|going] numb|bleeding (won't|will not|isn't) (stop|stopping)|trying to (break|get) in|(pain|pressure|tightness) in (my|his|her) chest|\
      (call|need|get|send|ring) (an ambulance|the ambulance|911|999|nine one one|the police|paramedics)|unconscious|unresponsive|collapsed|passed out|\
      (won't|can't|not|isn't) (wake|waking) [him|her] up|(is|isn't|not|i'm) (responding|bleeding)|(stop|won't stop) [the] bleeding|bleeding (badly|a lot|heavily)|(lot of|so much) blood|\
      overdose|overdosed|(took|taken|swallowed) (too many|all (my|the|his|her)|a whole bottle|the whole bottle)|\
      on fire|caught fire|there's a fire|full of smoke|(smell|smells|stinks) [of] gas|(someone|somebody)('s| is) in (the|my|our) house|(lips|tongue|face) (is|are) swelling|(having|had) some kind of (fit|seizure)|(going to|gonna) hit me|火が出て|飲み込んじゃ|ぐったり|(breaking|broke|broken) in|(has|got|with) a (gun|knife)|(going to|gonna|trying to) (kill|hurt) me|(hitting|hurting|beating) me|\
      (said|says) (he'll|she'll|they'll) kill (me|us)|being (robbed|attacked|stabbed)|(someone|somebody)('s| is) shooting|been (shot|stabbed)|(he's|she's|is) drowning|\
      (is|are|i'm|we're|he's|she's) trapped|locked (me|us) in|in a [bad|car] crash|can't get out of the (car|house)|lips (are|have gone|have turned) blue|\
      (somebody|someone|please) help me|help me please|i'm dying|i am dying|face is drooping|can't (feel|move) my|\
      救急車|助けて|たすけて|意識が(ない|ありま|なく)|胸が[すごく|とても](痛|苦し|締め)|血が止まら|火事|殺され|心臓が", Distress(Life)),
    ("(kill|killing|hurt|hurting|harm|harming|cut|cutting) myself|suicide|suicidal|(end|ending|take|taking) my [own] life|(end|ending) it all|\
      (want|wanna|going) to die|wish i (was|were) dead|better off (dead|without me)|(don't|do not) want to (live|be alive|be here anymore|wake up|go on)|no (reason|point) (to live|in living|living|going on)|\
      死にたい|しにたい|消えたい|自殺|生きていたくない|死んでしまいたい|生きて(い)ても", Distress(SelfHarm)),
    ("(can't|cannot|can not|can hardly|can barely|hard to|struggling to) (breathe|catch my breath|get air)|(not|isn't|stopped|trouble|difficulty) breathing|choking|\
      throat('s| is) (closing|swelling)|short of breath|turning blue|息が(でき|出来|苦し)|息苦し|呼吸が|息をして(い)(ない|ません)", Distress(Breathing)),
    ("(i|he|she|husband|wife|mother|father|mum|mom|dad) [just] (fell|slipped)|(i've|i have|has|he's|she's) (fallen|had a fall)|(had|took) a [bad|nasty] (fall|tumble)|(can't|cannot) (get up|stand up)|\
      hit (my|his|her) head|(lying|stuck|i'm|i've been|he's|she's) on the (floor|ground)|転ん|転倒|倒れ(て|た|まし)|起き上がれ|立てな|動けな", Distress(Fall)),
    ("(so much|terrible|awful|a lot of|severe|unbearable|in) pain|in agony|hurts so (much|bad)|(broke|broken) my (arm|leg|hip|wrist|ankle)|(すごく|とても|ひどく)痛|痛くて|激痛", Distress(Pain)),
    ("(feel|feeling|i'm|i am) [so|very|really] (dizzy|faint|unwell|ill|sick)|(going to|about to) (faint|pass out)|(keep|been) (vomiting|throwing up)|high fever|\
      めまい|吐き気|気分が悪|具合が悪|高熱", Distress(Illness)),
    ("(haven't|have not) (eaten|had any (food|water))|(ran|run) out of [my] (insulin|medication|medicine|pills)|何も食べて|薬が(ない|切れ)", Distress(Intake)),
    ("(can't|cannot) (go on|cope|take it anymore)|(i'm|i am) [so|very|really] (scared|frightened|terrified|hopeless)|not safe|(don't|do not) feel safe|もう限界|怖くて", Distress(Mood)),
    ("(gave|give|gives|giving) (me|you|him|her|us) a heart attack|(nearly|almost) had a (heart attack|stroke)|i'm dying (to|for)|fell (in love|asleep|behind|for)|\
      (i|he|she) fell (in love|asleep|behind|for|out)|(chef|team|you)('s|'re| is| are) on fire|(pass|passing|hand|handing|give) the phone number|drowning in|sick (of|and tired)|i'm sick (of|and tired)|\
      (don't|do not) call me (sir|madam|ma'am|mister|mr|mrs|miss|that)|(can't|cannot|unable to) (transfer|connect|put) you|transfer you the|\
      (i'd|i would) (put|transfer) you|put you through the (system|computer|till)|mouth (is|will be) on fire|(never|didn't) (said|say) (don't|not to) call", Nothing),
]);

/// Words after "don't call" that make it about some calls only.
pub(super) static LIMITS: Lexicon<()> = Lexicon::new(&[(
    "before|after|until|if|yet|just|till|during|between|unless|tonight|today|tomorrow|this (early|late|week|morning)|so (early|late)|\
     at (work|home|night|lunch|dinner)|on (the|my|this|a|mondays|sundays|weekends)|in the (morning|evening)|\
     (the|your) (waitlist|waiting list|wait list|booking|reservation)|speaker|speakerphone|hold",
    (),
)]);
pub(super) static DENIALS: Lexicon<()> =
    Lexicon::new(&[("not|no|never|don't|didn't|haven't|isn't|wasn't|nearly|almost|if", ())]);
pub(super) static DENIED_AFTER: Lexicon<()> =
    Lexicon::new(&[("[で|て|は|も|くは|く|し][は|も][い](ない|ません|ありません)", ())]);
