//! Every phrase that an answer to a request can be made of. Spellings have no apostrophes and no を.
//!
//! A phrase may be a yes, or harmless beside one, only if it cannot narrow, delay or redirect the request in any
//! company. Whatever is missing here costs an approval, and can never grant one.

use crate::text::Lexicon;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Word {
    /// Tells us to act, whatever the question's form: "go ahead".
    Order,
    /// The same, once a name for the request follows: "go ahead with the".
    OrderFor,
    Yes,
    /// A yes that may be written with a question mark.
    WhyNot,
    /// A yes that may only mean "I heard you".
    Okay,
    /// Harmless, and no yes.
    Courtesy,
    /// "Don't worry about it", which without an order may mean "don't bother".
    Shrug,
    /// There is no more to say.
    Done,
    Hello,
    /// "I'm listening", beside which even "go ahead" may only ask us to speak.
    Here,
    /// Harmless, but no answer ends on it.
    Link,
    /// A sound of doubt, which only an order outweighs.
    Muse,
    /// "Let me think", after which "okay" is no decision.
    Think,
    Wait,
    Repeat,
    /// Opens a question of the callee's own.
    What,
    /// A bare no, which also answers "anything else?".
    Nope,
    Refusal,
    /// A condition, a limit, a delay, or a negative that is not plainly a refusal.
    Condition,
    Doubt,
    Unknown,
}

use Word::*;

#[rustfmt::skip]
pub(super) static WORDS: Lexicon<Word> = Lexicon::new(&[
    ("[just] (go [right|straight|on] ahead|go for it|do (it|that|this|so)|get (it|that) done|get on with it|carry on|crack on|press on|proceed|continue)|\
      go on then|go on and do it|just go|go|keep going|move (forward|ahead)|push (ahead|on)|full (steam|speed) ahead|fire away|have at it|\
      make it (so|happen)|let (it|her|er|that) (rip|run|roll|fly|go through|through)|knock yourself out|be my guest|by all means|please do|do please|\
      feel free|off you go|away you go|get (going|started|to it|cracking)|do your thing|do what you (need|have|gotta|got) [to] [do]|go to town|\
      pull the trigger|hit (it|the button)|punch it|take it away|go nuts|go wild|have a go|roll with it|run with it|go with (it|that)|bombs away|\
      go right on ahead|go on and go|do (the|that) thing|get (cracking|moving|rolling|on it)|keep (it|things) (going|moving)|get (it|that|this) (going|moving|rolling|over with|out the door|out there|in)|\
      (put|push|take|set|make) (it|that) live|go live|fire (it|that) up|roll on|move (it|that) (forward|along)|(give it|have) a (go|shot|whirl)|floor it|dont let me stop you|take care of (it|that)|knock it out", Order),
    ("[just] (ship|send|run|execute|launch|start|apply|allow|approve|confirm|authorize|authorise) (it|that|this)|(ship|send|push|roll|get) (it|that) out|\
      (kick|fire) (it|that) off|(push|put) (it|that) through|make the (change|changes)|\
      (lets|let us) [just] (go|do (it|this|that)|roll|proceed|go ahead|go for it|get (it|this|that) done|get going|move forward)", Order),
    ("[i|i do|i fully|i hereby|i totally|i definitely|i absolutely|we|happy to|im happy to] (approve|authorize|authorise|consent|confirm|accept|agree) [it|that|this|of (it|that|this)]|allow|i allow (it|that)|ill (allow|approve) (it|that)|\
      [its|it is|thats|that is|this is|youre|you are|consider it|request|request is|all|fully] (approved|authorized|authorised|allowed|confirmed|granted|accepted|signed off)|\
      (permission|approval|access) [is] (granted|given)|(im|i am) (approving|signing off on|giving you the go ahead for) (it|that|this)|i sign off [on (it|that|this)]|\
      (you have|youve got|you got|you have got|i give|i give you|im giving you|heres) (my|the|a|your) [full] (approval|permission|blessing|go ahead|green light|okay|ok|sign off|consent|thumbs up|all clear)|\
      [its a|thats a] (green light|greenlight|thumbs up)|green lit|greenlit|(its|thats|it is|that is|were|youre|we are|you are) a go|all systems [are] go|\
      [youre|you are|were|we are|its|thats] [all] (good|clear|cleared|free|okay|ok|fine|ready) to (go|proceed|go ahead|continue|ship)|(youre|you are) cleared|cleared for takeoff|\
      (no|i have no|ive got no|ive no|i dont have any) (objection|objections|concerns|complaints|reservations) [here|from me|at all|on my end|whatsoever|to (it|that)]|i dont (mind|object) [at all]", Order),
    ("(go [right] ahead|proceed|continue|carry on|move forward|go forward|go through|get on|go) with [the|your]|\
      (i approve|i approve of|approve|i authorize|i authorise|allow|do|run|start|apply|make|go for|kick off|yes to|(im|i am) (fine|okay|ok|good|happy) with) (the|your)", OrderFor),
    ("yes|yeah|yea|yeh|yah|yep|yup|yepp|ya|aye|yessir|yes indeed|indeed|affirmative|absolutely|definitely|certainly|totally|of course|for sure|most (definitely|certainly)|\
      sure|sure thing|you bet|you betcha|(hell|heck|oh) (yes|yeah)|[a|one] hundred percent|100%|100 percent|without a doubt|no doubt|no question|gladly|agreed|\
      (thats|its|that is|it is|thatll be|that would be|thatd be) a [big|definite|solid|clear|firm] (yes|yeah) [from me]|[a] yes from me|(the|my) answer is yes|i (say|said|vote) yes|yes to (that|it|all [of] (that|it))|\
      you (may|sure can|certainly can|absolutely can)|i do|you do|you have it|(id|i would) (like|love) that|(that would|thatd) be (great|good|perfect|fine|lovely|brilliant|awesome)|\
      [that|it|this|that all|it all|all|everything] (sounds|looks) [really|all|totally|absolutely] (good|great|fine|perfect|right|okay|ok|alright|like a plan) [to me|by me]|lgtm|\
      (that works|works|that will work|thatll work) for me|that works|\
      [thats|that is|its|it is|this is] [totally|absolutely|perfectly|completely|all] (fine|okay|ok|alright|all right|good|cool) (by|with) me|\
      (thats|that is|this is) [totally|absolutely|perfectly|completely|all] (fine|good|great|perfect)|\
      (im|i am|were|we are) [totally|absolutely|perfectly|completely] (fine|okay|ok|good|happy|cool|comfortable|on board) with (it|that|this)|\
      (im|i am) (on board|in favor|in favour|all for it|happy for you to (proceed|go ahead|do (it|that)))|(no|not a) problem [at all]|\
      [i have|ive got|i see] no (problem|problems|issue|issues) with (it|that|this)|i dont (have|see) (a|any) (problem|issue) [with (it|that|this)]|thats (no|not a) problem|\
      thats [exactly|just] what i (want|wanted|need|needed|asked for)|thats the (plan|idea)|i want that|\
      (thatll|that will|that would|thatd) work|(fine|good|okay|ok) (by|with|for) me|suits me [fine]|(im|i am) (in|down|game|up for (it|that))|count me in|you better believe it|\
      without (question|hesitation)|no doubt about it|a (thousand|million) (percent|times yes)|1000%|(big|definite|easy|resounding) yes|aye aye|yessiree|yuppers|yes (indeedy|siree)|obviously|naturally", Yes),
    ("why not|(i dont|dont|i cant) see why not|[i] see no reason not to", WhyNot),
    ("ok|okay|o.k|o k|okey|kay|okey dokey|okie dokie|okey doke|alright|all right|alrighty|righto|fine|very well|you got it|roger|roger that|righty o|right o|righty ho|okay dokey|okie|ten four|10 4", Okay),
    ("please|[many] thanks [a lot|so much|very much|a bunch|a million|again]|thank you [so much|very much|kindly|again]|cheers|ta|[i] appreciate (it|that|you|the call|the heads up|you (asking|checking|calling))|much appreciated|\
      (thanks|thank you|cheers) [so much] for (asking|checking|checking in|checking with me|checking first|asking first|calling|the call|the heads up|letting me know|confirming|the update|double checking|flagging [it|that])|\
      great|good|perfect|cool|awesome|excellent|brilliant|lovely|nice|sweet|fantastic|wonderful|super|right|correct|exactly|thats (right|correct)|\
      [its|thats|were|youre|it is] all (good|fine|set|clear)|(youre|you are|were) good|(its|it is) [totally|absolutely] (fine|good|okay|ok|alright|safe)|thats (okay|ok|alright|all right)|\
      (good|great|nice) (job|work|stuff|one|idea|call|plan)|well done|good luck|no worries|no (issues|problems) [here|at all|on my end]|no need to (ask|check|wait|call) [me|with me|for me] [again]|\
      i trust you|(im|i am) (sure|certain|positive)|makes sense|that makes sense|from (me|my side|my end)|on my (side|end)|as (planned|proposed|described|requested|is|you said|discussed)|\
      now|right (now|away)|straight away|immediately|asap|then|already|(whenever|when) (youre|you are) ready|mate|man|dude|buddy|bud|pal|sir|maam|my friend|claude|\
      you can|uh huh|mhm|mm hm|mm hmm|mmhmm|oh|ah|aha|you too|youre welcome|no rush|boss|chief|friend|love|for me|\
      (thanks|thank you) for (checking with me first|running (it|that) (by|past) me|reaching out|your help|the help|handling (it|that|this)|taking care of (it|that|this))|(glad|good thing) you (asked|checked|called)|\
      (no need|no reason|you dont need|you dont have) to (wait|ask|check|hold off|hold back)|dont (wait|hold back|hesitate)|dont wait (for|on) me|no (hesitation|changes|conditions|worries at all)|\
      nothings stopping you|(im|i am) (happy|confident|ready|totally sure)|(were|we are|its|it is|everythings|everything is) (ready|good|fine|all ready|in order)|its all yours|youve got this|you got this|love it|i like it|\
      [exactly|just] (as|like) (planned|proposed|described|you (said|described|suggested|proposed|planned)|we (discussed|planned|agreed))|as (soon as you (can|like)|it is|it stands|agreed)|all of (it|them|that)|the whole (thing|lot)|the sooner the better|\
      (let me know|text me|ping me|tell me|message me) (when|once) (its|it is|youre|you are|thats) (done|finished|live|out|through)|let me know how it goes|keep me (posted|updated)|i trust your (judgment|judgement)", Courtesy),
    // Reasons for a yes.
    ("(i|ive|i have|we|weve|we have) [already|just] (reviewed|checked|double checked|looked (at|over|through)|seen|saw|read|read through|tested|verified|gone (over|through)|went (over|through)) \
      (it|that|this|them|everything|it all|the (diff|change|changes|plan|pr|code|logs|details|numbers)) [myself]|(i|ive|i have) [already|just] (checked|looked|had a look|taken a look)|i (looked|checked) it over|\
      [the|all|all the] (tests|checks|build|ci) (passed|pass|are passing|(is|are) [all] green|(look|looks) (good|fine))|[the] (diff|change|changes|plan|pr|code) (look|looks|looked|sounds|is|are) (good|fine|great|right|solid)|\
      (it|that|everything|it all) (looked (good|fine)|checks out)|(we have|weve got|i have|ive got|theres) (a backup|backups)|(its|thats|everythings) [all] backed up|its (been|already been) (reviewed|tested)|\
      (we|i) need (it|that|this) (out|done|live)|(ive|weve) been waiting for (it|that|this)", Courtesy),
    ("dont worry [about (it|me|a thing)]|no need to worry|(we|i) dont (need|use) (it|them|those|that) [anymore|any more]|心配[は](ない|いらない|いりません|しないで)|気に(しないで|せず)", Shrug),
    ("bye|goodbye|good bye|bye bye|buh bye|bye now|bye for now|see (you|ya) [later|soon]|talk [to you] (later|soon)|speak soon|take care|have a (good|great|nice) (one|day|night|evening)|good night|\
      (thats|that is|thatll be|that will be|that was) (all|it|everything) [for now|from me]|nothing (else|more|further)|(im|i am|were) (done|finished)|over and out", Done),
    ("hello|hi|hey|hiya|(hi|hey|hello) there|good (morning|afternoon|evening)|go on|(are you|anyone|anybody) [still] there", Hello),
    ("speaking|(im|i am) [still] (here|listening)|its me|this is (he|she|him|her)|still here|i can hear you|sorry[,] [please] (go [ahead|on]|carry on|continue)|聞こえ(て[い]ます|ます)|聞いて(ます|います|る)", Here),
    ("and|so|well|um|umm|uh|uhh|er|erm|eh|actually|honestly|i mean|you know|look|listen|lets|let us|sorry|like|really|seriously|basically|because|since|i said|i told you|in that case|\
      (you can|you may|you should|feel free to|i want you to|id like you to|i (authorize|authorise|allow) you to|(youre|you are|its|it is|were|we are) (good|free|clear|cleared|okay|ok|fine|safe|approved|authorized|allowed|welcome) to|(im|i am) happy for you to|(i give|im giving) you (permission|the go ahead|the green light) to) [just]|\
      (you have|youve got) (my|the) (approval|permission|go ahead|green light|blessing) to|you have permission to", Link),
    ("hm|hmm|hmmm|mm|mmm|ugh|oof", Muse),
    ("(let me|lemme) (think|see) [about (it|that|this)] [for a (second|sec|moment|minute)]|lets see|(im|i am) thinking|good question|i see|got it|gotcha|understood|i understand|noted", Think),
    ("wait [a (second|sec|moment|minute)]|(hold|hang) on [a (second|sec|moment|minute)]|hold up|[just|give me|gimme] (a|one) (second|sec|moment|minute)|bear with me|\
      (let me|lemme) [just] (check|look|have a look|take a look)", Wait),
    ("[can you|could you|would you|will you] [please|just] (repeat [that|it|the question|yourself|the last part]|say (that|it|the question) (again|one more time|once more)|say again|read (that|it|the question) (again|back)|\
      (run|go over) that (by me again|again)|start (again|over)|play (that|it) again) [again|one more time|once more|for me]|come again|one more time|once more|again|pardon [me]|i beg your pardon|excuse me|huh|\
      what (was|is) (that|it|the question) [again]|whats (that|the question) [again]|what did you [just] say|say what|who (is this|is that|are you|is calling)|whos (this|that|calling)|\
      [i] (didnt|did not|couldnt|could not|cant|cannot) [quite] (catch|hear|get|understand) [that|you|it|the question|all of that|the last part]|[i] missed (that|it|the question)|\
      you (cut out|broke up)|youre breaking up|(can|could) i hear (that|it|the question) again", Repeat),
    ("what|whats|which|why|how|who|whos|where|wheres", What),
    ("no|nope|nah|naw|no (thanks|thank you)|not really|(im|i am) (good|fine|okay|ok|all set)|nothing|uh uh|nuh uh|negative", Nope),
    ("dont|do not|never|stop|cancel|abort|deny|denied|reject|rejected|decline|declined|refuse|veto|no (way|go)|(absolutely|definitely|certainly|of course|please|better|hell|probably) not|\
      not (now|yet|today|tonight|right now|approved|allowed|okay|ok|a chance|this time|happening)|hold off|leave it|forget (it|about it)|never mind|nevermind|scratch that|scrap (it|that)|skip it|\
      (id|i would) (rather|prefer) (not|you didnt)|(lets|let us) not|[i] (cant|cannot|wont) (approve|allow)|[i] (take (it|that) back|changed my mind)|thumbs down|over my dead body", Refusal),
    ("but|if|unless|only|just|except|provided|providing|assuming|(as|so) long as|on (condition|the condition|one condition)|though|although|however|instead|rather|without|apart from|other than|minus|\
      first|after|afterwards|before|once|when|until|till|later|tomorrow|tonight|next|in (a|an|the morning)|skip|leave|keep|make sure|be sure|ensure|(how|what) about|why dont|subject to|pending|\
      not|cant|cannot|wont|shouldnt|wouldnt|isnt|mustnt", Condition),
    ("maybe|perhaps|probably|possibly|i (guess|suppose|think|believe|reckon|hope)|should be|might|(not|not so|not really|not too|not quite|not totally|not entirely) (sure|certain)|unsure|(i dont|dont|i do not) know|dunno|no idea|\
      depends|whatever|if you (must|say so|have to|insist|think so|want)|up to you|your call|kind of|kinda|sort of|(yeah|ya|oh sure)[,] right|as if|you wish|yes and no", Doubt),

    ("(やって|やっちゃって|やっといて|やっておいて|進めて|すすめて|進めちゃって|進めといて|進めておいて|続けて|つづけて|続けちゃって|(実行|続行|じっこう|実施|対応)(して|しちゃって|しといて|しておいて)|行っちゃって|いっちゃって|走らせて|動かして)|\
      やれ|やって(みて|おくれ|や|な)|(頼む|承認する|許可する|お願いする)わ|お進め(ください|下さい)|(ゴー|go)(で|して)|(お願い|おねがい)(しちゃいます|したいです|しとく|しておきます)|(反対|止め|とめ)(する|る)理由[は|も](ない|ありません)|反対[は](しません|しない)|文句[は](ない|なし|ありません)|やっちゃえ|やっちゃおう|やろう|やりましょう|やっちゃいましょう|進めよう|進めましょう|行こう|いこう|行きましょう|いきましょう|(実行|続行)(しよう|しましょう|で)|それで(行って|いって)|そうして|どうぞ|ゴー[サイン]|\
      (承認|しょうにん|許可|きょか|了承|同意|賛成|承諾)[します|いたします|致します|する|しました|しちゃいます|です|で|済み]|認めます|許可(出|だ)します|ゴーサイン(出|だ)します|\
      (お願い|おねがい)[します|いたします|致します|しまーす|しますね|ね|申し上げます]|頼む|頼みます|頼んだ|たのむ|たのみます|たのんだ|\
      (問題|もんだい|異論|異議|異存|支障)[は|も](ない|無い|なし|無し|ありません|ございません|ないっす)|(差し支え|さしつかえ)(ない|ありません|ございません)|(構|かま)(いません|わない|わん|へん|へんで)", Order),
    ("はい|はーい|はいよ|ええ|うん|おう|イエス|もちろん|勿論|ぜひ|是非|ぜひとも|(いい|良い|よい|ええ)(よ|ですよ|っすよ|ぞ|わよ|とも|ですとも|で[す]ね|ね|よー|でしょう)|ええで|\
      (それで|これで|そのままで|その(内容|方針|方向|通り|とおり)で)(いい|良い|よい|大丈夫|だいじょうぶ|結構|けっこう|よろしい)|オッケー|オーケー|オッケ|オーケイ|おけ|オッケイ|(オッケー|オーケー)で|喜んで|当然|よろしいです|よかろう", Yes),
    ("(了解|りょうかい)[しました|いたしました|です|っす]|(承知|しょうち)(しました|いたしました|致しました)|よろしく|宜しく|(大丈夫|だいじょうぶ)(ですよ|だよ|よ)", Okay),
    ("[して|も](いい|良い|よい|大丈夫|だいじょうぶ|結構|けっこう|平気)|も(オッケー|オーケー|ok|構いません|かまいません|構わない|かまわない|問題ない|問題ありません|いいよ|いいですよ)|いいよいいよ|\
      ください|下さい|くださいませ|くれ|ちょうだい|ほしい|欲しい|もらって|いただいて|頂いて|もらえると(助かります|助かる)|いただけると(助かります|幸いです)|です|だ|だよ|っす|よ|ね|ぞ|\
      ありがとう[ございます|ございました]|ありがと|どうも|サンキュー|助かります|助かる|たすかります|(お疲れ|おつかれ|ご苦労|ごくろう)[様|さま][でした]|(確認|連絡|電話|ご確認|ご連絡|お電話)ありがとう[ございます]|\
      (わかり|分かり)ました|(わか|分か)った|かしこまりました|そう|その(通り|とおり)|よし|よっしゃ|はいはい|うんうん|完璧|ばっちり|バッチリ|遠慮[は](いらない|いりません|しないで|せず[に])|待たなくて|(問題|もんだい)[は](ない|ありません)から|\
      [内容|差分|変更|コード|中身][は|も][もう|さっき](見ました|見た|確認(しました|した|済み)|チェック(しました|した|済み)|レビュー(しました|した|済み))|(テスト|チェック|ci)[は|も|が][全部]通って(る|ます|います|いる)[し|から]|\
      バックアップ[は|も|が](ある|あります|取ってある|取ってあります)[し|から]|終わったら(教えて|連絡して|知らせて)|信頼して(る|ます|います)|(任せ|まかせ|お任せし|おまかせし)(ます|た|る)|あ|あっ|ああ|あー|お|おっ|おお", Courtesy),
    ("以上[です]|それだけ[です]|失礼(します|いたします)|じゃあね|またね|バイバイ|さようなら|では(また|失礼します)", Done),
    ("もしもし|こんにちは|こんばんは|おはよう[ございます]", Hello),
    ("えー|えっと|えーと|えーっと|ええと|ええっと|あの|あのー|じゃあ|じゃ|では|それでは|それじゃ[あ]|それで|これで|それ|それは|それなら|そのまま[で]|このまま[で]|その(内容|方針|方向|通り|とおり)で|予定(通り|どおり)[に|で]|提案(通り|どおり)[に|で]|\
      全然|ぜんぜん|全く|まったく|特に|何も|どんどん|すぐ[に]|今すぐ|早速|さっそく|遠慮なく|どうか|もう|引き続き|なので|ので|んで|(です|だ)から|いいから|すみません|ごめん|実行|続行|作業|処理|対応|(その|この|本)件[は|で]|その(まま|ままの内容|案|やり方|手順|計画|プラン)で|(予定|計画|提案)(通り|どおり)[に|で]|今から|すぐにでも|ガンガン|サクッと|さっさと|安心して|全部|すべて|こちらは", Link),
    ("うーん|うーむ|んー|ううむ|ええー|ええっ|えーっ|え|えっ|まあ|まぁ|はあ|はぁ|ふーん", Muse),
    ("そうですね|そうだね|そうだな|なるほど", Think),
    ("[ちょっと|少々|少し][お](待って|まって|待ち)|[ちょっと]考え(させて|ます|る|中)|確認(します|する|させて)", Wait),
    ("(もう一度|もう一回|もういちど|もういっかい|もう1度|もう1回|もっかい)[言って|いって|お願い[します|できますか]|おねがい[します]|いいですか|よろしいですか|聞かせて][もらえますか|もらえる|くれる|いただけますか]|\
      繰り返して|[よく](聞こえ|きこえ|聞き取れ)(ません[でした]|なかった|ない)|(何|なん)(て|ですか|でしょう[か]|だって)[言った|言いました[か]]|(どなた|どちら様)[ですか]", Repeat),
    ("何|なに|どの|どれ|どこ|どっち|なぜ|なんで|どうして|どういう|誰", What),
    ("いいえ|いえ|いや|いやいや|ううん|ノー|[特に|とくに](ない|ありません)|もう(いい|結構|けっこう|大丈夫)", Nope),
    ("だめ|駄目|ng|やめ|止め|辞め|中止|却下|拒否|キャンセル|ストップ|(しない|やらない|進めない|すすめない|消さない|送らない)で|(するな|やるな)|(承認|許可|同意|了承)[は](しません|しない|できません|できない|いたしかねます|しかねます)|\
      認め(ません|ない|られません|られない)|無理|見送|不要|いらない|いりません|反対|お断り|困ります|取り消|撤回|遠慮(します|して)|(しなくて|やらなくて)", Refusal),
    ("けど|けれど|でも|ですが|ますが|だが|ただ|ただし|しかし|なら|たら|れば|場合|条件|だけ|のみ|以外|除いて|抜き|先に|まず|前に|てから|後で|あとで|後に|明日|あした|来週|今夜|夕方|まだ|保留|代わりに|かわりに|ない|ません|ずに", Condition),
    ("たぶん|多分|おそらく|かも[しれない|しれません]|かな|かね|と思|とおも|でしょう|だろう|はず|(わから|分から|わかん|分かん)ない|(わかり|分かり)ません|微妙|どう(かな|だろう|しよう|でしょう)|んじゃない|一応|どっちでも|どちらでも|ちょっと|よね|(いい|良い)[です]よね|(それ|その件|この件|本件|こちら)は(いい|良い|結構|けっこう|大丈夫)[です|だ][よ]", Doubt),
]);

/// What the caller's turn asks of the callee.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Cue {
    /// A yes or a no to the request that has been made.
    Prompt,
    /// Leave to do something.
    Request,
    /// Perhaps that, though a closing may have the word too.
    Topic,
    /// Something else that a yes would answer: "Can you hear me?"
    Check,
    /// "Anything else?"
    More,
    /// Nothing any more: "I won't, then. Goodbye."
    Withdrawal,
}

#[rustfmt::skip]
pub(super) static CUES: Lexicon<Cue> = Lexicon::new(&[
    ("(say|answer|reply) yes|yes or no|press (1|one)|do i have your (approval|permission)|do you approve|please (approve|confirm)|\
      はいかいいえ|はい[」](か|または|と)|(承認|許可)(しますか|されますか|して(いただけ|もらえ)ますか|いただけますか)", Cue::Prompt),
    ("(can|may|shall|should|could) (i|we)|(do|would|will) you (want|like|allow|authorize|authorise|mind|agree)|(is|would) (it|that|this) [be] (ok|okay|alright|all right|fine)|\
      are you (ok|okay|happy|fine|sure)|(ok|okay) (to|if)|want me to|(i want|wants|id like|would like|i need|needs) to|(approval|permission) to|\
      ますか|ですか|でしょうか|ましょうか|たいです|たいのですが|ようとしています", Cue::Request),
    ("approve|allow|proceed|go ahead|confirm|承認|許可", Cue::Topic),
    ("(can|do) you hear me|are you [still] there|is (this|now|it) a (good|bad) (time|moment)|(do you have|have you got|got) a (minute|moment|second)|(am i|is this who im) (speaking|talking)|\
      (can|may|could) i (ask|speak|talk)|(i want|id like|i need) to ask|are you (ready|busy|driving)|did you (hear|get|catch) that|(should|shall|can) i (repeat|call|say|read)|(want|like) me to (repeat|call|say|read)|\
      (聞こえ|きこえ)(て[い]|)ますか|(お時間|今|いま)[、|は][少し](よろしい|大丈夫|いい)(です|でしょう)か|(様|さま|さん|本人)(です|でしょう|でいらっしゃいます|でよろしいです|でよろしいでしょう)か|繰り返しましょうか", Cue::Check),
    ("goodbye|bye|unapproved|(i|we) (wont|will not)|never mind|(leave|skip|cancel) (it|that)|hold off|失礼|やめ|見送|中止|(承認|実行)しません", Cue::Withdrawal),
    ("anything (else|more|further|to add)|is that (all|everything)|(ほか|他)に[は|も|何か|なにか][ご用件は|ご質問は](あります|ございます|よろしいです)か", Cue::More),
]);
