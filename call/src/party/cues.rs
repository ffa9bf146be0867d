//! Phrases that tell a machine from a person, each with its weight. The longest match hides those inside it.

use earwitness_evidence::text::Lexicon;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Cue {
    Person,
    /// Some recording or other.
    Recorded,
    Mailbox,
    Screener,
    Menu,
    Queue,
    Undeliverable,
}

use Cue::*;

pub(super) static GREETINGS: Lexicon<()> = Lexicon::new(&[(
    "hello|hi|hey|hiya|good (morning|afternoon|evening)|i'm here|もしもし|お電話(代|か)わりました|お待たせ",
    (),
)]);

#[rustfmt::skip]
pub(super) static CUES: Lexicon<(Cue, i32)> = Lexicon::new(&[
    // What only someone who is listening says.
    ("hello|hi|hey|hiya|good (morning|afternoon|evening)|speaking|もしもし|でございます", (Person, 1)),
    ("(thanks|thank you) [so much|very much] for (holding|waiting)|you [still] there|お待たせ(しました|いたしました)", (Person, 1)),
    ("um|uh|erm|yeah|yep|nope|hang on|one (sec|second)|i'm afraid|let me|i think|actually|えっと|えーと|あのー", (Person, 1)),
    ("how (can|may|might) (i|we) (help|assist|direct)|(can|may) i help|what can (i|we) (do|get)|how are you|go ahead", (Person, 2)),
    ("sorry (about|for) (that|the wait|the delay)|sorry to (keep|have kept) you|i'm (back|here)|still with me", (Person, 2)),
    ("who('s| is) (calling|this|that|speaking)|who am i|(can|may) i (ask|tell (him|her|them)|say) who|どちら様|どなた", (Person, 3)),
    ("(can|may|could|shall|should) i (take|get|have|pass|put|transfer|give|leave|send)|i can (take|put|pass|transfer|give|send)", (Person, 4)),
    ("(would|do|did) you (like|want|wanna|prefer|mind)|(you want|want me|wanna) [to]|can you hold|is that (okay|alright|ok)", (Person, 4)),
    ("(i|you) (pressed|picked up|caught me|just missed)|you must have|(picked|picking) up|real person|not (a|the|my) (machine|recording|voicemail)|really me", (Person, 4)),
    ("(ignore|sorry about) (the|that|our) (machine|voicemail|menu|recording|message|answering machine)", (Person, 4)),
    ("my name is|who do i have|(who|whom) [am i|i'm] (speaking|talking)|i (figured|thought|guess)|i'd better|i was (just|in)|sorry i (was|couldn't)", (Person, 2)),
    ("ですか|さっき|今出ました|ちゃって|すみません", (Person, 2)),
    ("ましょうか|ますでしょうか|(いかが|よろしい)(です|でしょう)か|が(承|うけたまわ|お伺い|伺)(り|い|いたし)|お電話(代|か)わりました|んですけど|んですが|ですけど|ますけど", (Person, 3)),

    ("you('ve| have) (reached|got through|called)|(you're|you are) through to|welcome to|(are|is) [currently|now] closed", (Recorded, 1)),
    ("(thank you|thanks) for calling|visit (us|our website)|our website|online at|dot com|sorry (i|we) missed", (Recorded, 1)),
    ("(not|isn't|aren't|un) available|unavailable|(away from|not at) (my|our|the|their) (desk|phone)|out of the office", (Recorded, 1)),
    ("(our|normal|regular|business|opening|office) [business|opening|office|regular|normal] hours|(re open|reopen)|at this time", (Recorded, 1)),
    ("if (this is|you have) (a|an) [medical|life threatening] emergency|hang up and (dial|call)|please (call|try) (back|again)", (Recorded, 2)),
    ("(office|offices|store|practice|clinic|surgery|restaurant|lines) (is|are) (currently|now) closed|outside [of] [our] (business|opening|office|normal)", (Recorded, 2)),
    ("(can't|cannot|can not|unable to|not able to|not available to|(no one|nobody) is available to) (come to|get to|take|answer|pick up) (the|your|my|our) (phone|call)", (Recorded, 3)),
    ("this is (a|an) (recording|recorded|automated)|automated (message|system|service|attendant)", (Recorded, 3)),
    ("(can't|cannot|couldn't|can not) (pick up|answer|get to)|(i'm|we're|i am|we are) (not here|not in|not around|not home|away|out|shut|either|probably)|not around|(shut|closed|away|out|leave) (until|through|for)", (Recorded, 2)),
    ("this (number|phone|line|household|mailbox|person|subscriber)|your call|this call|callers|the (number|area code)|(we are|we're) (unable|sorry)|not [been] possible|we apologize|we apologise", (Recorded, 1)),
    ("from all of us|any inconvenience|(will be|are|is) closed (today|until|on|for|from)|due to|誠に勝手ながら|させていただきます|limited access|(when|until) (i'm|we're|i am|we are) back|when (i|we) (return|get back)|follow us|please (try|call|check|dial|note|have|listen|enjoy|choose|select|hang up|redial)", (Recorded, 2)),
    ("こちらは|恐れ入りますが|本日は|本日の|ただいま|只今|営業時間|定休日|休業|休診|受付時間|ホームページ", (Recorded, 1)),
    ("(電話|でんわ)に(出る|でる)ことが(でき|出来)ません|(電話|でんわ)に(出|で)られません|(営業|受付|診療|業務)(時間外|は終了|を終了)|自動音声", (Recorded, 3)),
    ("おかけ直し|お掛け直し|出られない|出られません|ご利用いただけ", (Recorded, 2)),

    ("leave one|(i'll|we'll|i will|we will) (call|phone|ring|text|return|get back)|this is my voicemail|(please|do) record|beep|ピーの", (Mailbox, 3)),
    ("[please] (leave|drop|pop) [me|us] (a|your) [brief|short|detailed|quick|voice] (message|name|number|details|voicemail|contact|phone number|name and number)|on the machine", (Mailbox, 5)),
    ("name and [phone] number|messages|(text|texting|email) is (better|best|faster|quicker)|(shoot|send) me a text|hit me back|(i|we) missed (you|your call)|you've missed|(nobody|no one) [is] (here|home|in|available)|never check", (Mailbox, 2)),
    ("(and|will|i'll|we'll) [i'll|we'll|i will|we will|someone will] (get back to you|(call|ring) [you] [right] back|return your call)|you know (what to do|the drill)|do your thing", (Mailbox, 3)),
    ("please leave|voicemail|voice mail|mailbox|mail box|answerphone|answering machine|(text|message) me", (Mailbox, 2)),
    ("(get|call|ring) (back to you|you back)|return your call|as soon as (i|we) can|as soon as possible|missed your call", (Mailbox, 1)),
    ("(after|at|following|wait for) the (tone|beep|bleep|signal|sound of the)|record (a|your) message|(finished|done) recording", (Mailbox, 5)),
    ("(reached|this is|to) the (voicemail|voice mail|mailbox)|voice (messaging|message) (system|service)|(voicemail|messaging) service|forwarded to", (Mailbox, 4)),
    ("発信音|ピーという|ピーっと|ピーと|留守番電話|留守電|留守に(して|しており)|メッセージ[を](どうぞ|お残し|残し|録音|お入れ|入れて|お預かり)|伝言を(どうぞ|お残し|残して)", (Mailbox, 4)),
    ("ご用件を(お話|どうぞ|お入れ)|折り返し|メッセージ", (Mailbox, 1)),

    ("(screening|screen|screens|screened) (service|calls|this call|their calls|all calls|by)|call (screen|screening|screener|assist|blocker|guardian|protect|control|filter)", (Screener, 5)),
    ("(say|state|record|tell me|tell us|share|give) your name [and|after]|(say|state) (who's|who is|who you are|why you)|screening|screened|i screen|protected by|spam (blocker|filter|protection)|nomorobo|robokiller", (Screener, 3)),
    ("(call|ai|truecaller|phone|personal digital) assistant", (Screener, 6)),
    ("(an|their|his|her) assistant|digital receptionist|filter (their|his|her) calls|identify yourself|(approved|allowed|contact) list|block (automated|unwanted|spam)|this person", (Screener, 4)),
    ("(google|bixby|samsung) [virtual] (assistant|text call)|assistant (for|to|answering|recording)|text call|voice (to|into) text|transcribed|transcript", (Screener, 3)),
    ("see if (this person|they|he|she|the person)|if (this person|they|he|she) (is|are) available|try to connect you|(unknown|unrecognized|unrecognised|unidentified) (callers|numbers|number)", (Screener, 3)),
    ("(reason for|purpose of) (calling|your call|the call)|why you('re| are) calling|spam|robocall|robocalls|telemarketer|telemarketers|solicitors", (Screener, 1)),
    ("person you('re| are) calling", (Recorded, 3)),
    ("スクリーニング|お名前と(発信|お電話の|通話の)|迷惑電話|テキスト(に変換|通話)|文字に変換|アシスタント", (Screener, 4)),
    ("お名前とご用件", (Screener, 2)),

    ("(press|dial|select|enter|push|hit) (one|two|three|four|five|six|seven|eight|nine|zero|star|pound|hash|any key|option|0|1|2|3|4|5|6|7|8|9|*|#|the (star|pound|hash|number))", (Menu, 4)),
    ("(menu|options) (has|have) [recently] changed|following (options|menu)|main menu|listen carefully|party's extension|(enter|dial|know) (the|your) extension|(enter|key in) your|followed by [the] (pound|hash|star)|(pound|hash) (sign|key)|(choose|select) from|(automated|auto) attendant|your keypad|touch tone|touchtone", (Menu, 4)),
    ("you can say|(please|just|or|simply|for example|for example,) say|say (things|something) like|in a few words|briefly (tell|describe|state|say)|(virtual|automated|digital) (assistant|agent|host|concierge|receptionist)|(full|complete) sentences", (Menu, 4)),
    ("say|options|option", (Menu, 2)),
    ("(invalid|not a valid) (option|selection|entry|extension|password|number)|(did not|didn't) (receive|recognize|understand) (your|a|any|that) (selection|response|entry|input)", (Menu, 4)),
    ("を押して|を押し|をおして|をプッシュ|番号を(入力|お選び|選択)|音声(案内|ガイダンス)|ガイダンス|のようにお話し|中からお話し|とお話し", (Menu, 4)),

    ("your call is [very] important|(next|first) available|in the order|(in|position in|place in) [the|our] (queue|line)|(estimated|expected|current) (wait|hold) time|call (volume|volumes)|volume of calls", (Queue, 4)),
    ("all [of] (our|the) (agents|lines|operators|representatives|staff|hosts|team|associates|advisors|advisers|team members|receptionists)|(assisting|helping|serving|with) other (customers|callers|guests|patients)", (Queue, 3)),
    ("(call|calls) (may|will|might|are|is|is being) [be] (monitored|recorded)|(quality|training) [and training|assurance] purposes|quality assurance", (Queue, 3)),
    ("continue to hold|call will be answered|(you are|you're) [currently] (caller|number|next in)|while (we|your call is) [being] (connect|connected|transfer|transferred)|call is being (transferred|connected)", (Queue, 4)),
    ("continuing to hold|(wait|hold) times|longer than (usual|normal|expected)|while you (hold|wait)|time is valuable|conversation (will|may) be (recorded|monitored)|(try|trying) that extension|while i (try|attempt)|callers waiting|did you know|\
      お待たせしております|呼び出しております|まもなく|応答いたします", (Queue, 3)),
    ("connecting you|we'll be with you|on hold", (Queue, 2)),
    ("(caller|callers|call|calls|people) ahead of you|enjoy (the|this|some) music|while (we|your party|your call)|as soon as (one|someone|a|an|they)|(an|a|the next) (adviser|advisor|agent|operator|representative|associate|team member) will|why not (try|visit|join)", (Queue, 3)),
    ("please (hold|wait)|(stay|remain) on the line|your patience|with you (shortly|momentarily|soon|as soon)|have your (account|confirmation|booking|order|card)|(don't|do not) hang up", (Queue, 2)),
    ("(混み|込み|こみ)合って|順番に(お|ご)|オペレーター|(品質|サービス)[の]向上|録音(させて|されます|しております|いたします)|そのまま[しばらく|で]お待ち|切らずに|待ち順|待ち時間|番目です|ナビダイヤル", (Queue, 3)),

    ("(not|no longer) in service|out of service|(been|is) [temporarily] disconnected|(cannot|can't|could not|can not) be (completed|connected|reached)|as (dialed|dialled)", (Undeliverable, 4)),
    ("check the number|(not|not been) (recognized|recognised|allocated|assigned)|circuits are busy|(switched|turned|powered) off|(out of|outside) [the] (coverage|range|service area)|unallocated|unassigned|no longer in use|is (invalid|engaged)|(line|number) is busy|error has occurred|(doesn't|does not|cannot) receive|no room to record|(hasn't|has not|not) [yet] set up (their|a|his|her)|(been|is|are) (suspended|barred|blocked)|network (fault|error|is busy|problem)|(to|cannot|can't) (complete|connect) your call|(must|need to) [first] dial|does not accept|(announcement|message|switch) (one|two|three|four|1|2|3|4)|(not|isn't) (reachable|accepting calls|receiving calls)", (Undeliverable, 3)),
    ("(mailbox|mail box|voicemail|voice mail|voicemail box|voice mailbox|inbox|box) [that] (is full|has not been set up|hasn't been set up|is not set up|has not been activated|has not been initialized)", (Undeliverable, 5)),
    ("(cannot|can't|can not|unable to) (accept|receive|take) [any|new|any new|incoming] (messages|calls)|calling restrictions|(has been|was) changed|not a working number|non working|did not go through", (Undeliverable, 3)),
    ("(person|subscriber|customer|party|phone|mobile) [that] you('ve| have|'re| are|) (dialed|dialled|called|trying to reach|are trying)", (Recorded, 3)),
    ("(wireless|mobile|cellular) (customer|subscriber|caller)|subscriber|[please] try (your call again|your call later|again later|later)|number [that] (you|you are|you're|you have) (called|dialed|dialled|trying)|number dialed", (Undeliverable, 2)),
    ("使われておりません|電波の届かない|電源が入っていない|おつなぎできません|お繋ぎできません|かかりません|かかりにくく|番号は変更|番号をお確かめ|お客様の(ご)都合|(電話|通話)[を|は]お受けできません|お預かりできません|いっぱいのため", (Undeliverable, 4)),
    ("おかけになった|お掛けになった", (Recorded, 3)),
]);
