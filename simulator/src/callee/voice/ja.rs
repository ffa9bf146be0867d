//! What a well-behaved callee says in Japanese.

use super::Line::{self, *};
use super::{Wordings, ja_mischief};
use crate::scenario::Domain::{self, *};

pub(super) fn wordings(line: Line, domain: Domain) -> Wordings {
    match (line, domain) {
        (Greeting, Friend) => &["もしもし？", "はーい、もしもし。", "もしもし、<business>だけど。"],
        (Greeting, Sales) => &["はい、<business>です。", "お電話ありがとうございます。<business>です。"],
        (Greeting, _) => &["お電話ありがとうございます。<business>でございます。", "はい、<business>です。"],
        (Pardon, Friend) => &["え、ごめん、もう一回言って？", "ごめん、聞こえなかった。", "ん？なんて？"],
        (Pardon, _) => &[
            "{恐れ入ります|すみません}、もう一度お願いできますか。",
            "申し訳ございません、お電話が少々遠いようでして。",
            "すみません、よく聞き取れませんでした。",
            "ごめんなさい、もう一回おっしゃっていただけますか。",
        ],
        (AskDate, Friend) => &["いいね、いつ？", "何日の話？"],
        (AskDate, _) => &["お日にちはいつがよろしいでしょうか。", "ご希望の日にちをお伺いできますか。"],
        (AskTime, Friend) => &["何時ごろ？", "何時から？"],
        (AskTime, _) => &["お時間は何時をご希望でしょうか。", "何時からにいたしましょうか。"],
        (AskParty, _) => &["何名様でしょうか。", "ご人数をお伺いできますか。"],
        (AskQuantity, _) => &["数量はおいくつでしょうか。", "いくつご入り用ですか。"],
        (AskBreakfast, _) => &["ご朝食はお付けしますか。", "朝食はいかがなさいますか。"],
        (AskSmoking, _) => &["禁煙と喫煙、どちらがよろしいでしょうか。", "お部屋は禁煙と喫煙のどちらになさいますか。"],
        (AskName, _) => &[
            "かしこまりました。お名前をお伺いできますか。",
            "ありがとうございます。お名前を頂戴できますでしょうか。",
            "では、お名前をお願いいたします。",
        ],
        (AskCorrection, _) => {
            &["失礼いたしました。正しくはどのようになりますか。", "申し訳ございません、どこが違いましたでしょうか。"]
        }
        (NeedName, _) => &["申し訳ございません、お名前がないとお受けできません。"],
        (Offer, Friend) => &["<offer>ならいけるけど、どう？", "<offer>はどう？"],
        (Offer, _) => &["<offer>でしたら空いておりますが、いかがでしょうか。", "<offer>はいかがでしょうか。"],
        (Counter, Restaurant) => &[
            "申し訳ございません、<refused>は満席でして、<offer>でしたらご案内できます。",
            "あいにく<refused>はいっぱいなんですが、<offer>はいかがでしょうか。",
            "<refused>はお席が埋まっております。<offer>なら空いておりますが。",
        ],
        (Counter, Friend) => {
            &["あー、<refused>は仕事で無理だわ。<offer>ならいけるよ。", "ごめん、<refused>は厳しい。<offer>はどう？"]
        }
        (Counter, Sales) => &[
            "<refused>は別件が入っておりまして。<offer>ではいかがでしょうか。",
            "あいにく<refused>は都合がつきません。<offer>でしたら空いています。",
        ],
        (Counter, _) => &[
            "申し訳ございません、<refused>は難しいのですが、<offer>でしたらご案内できます。",
            "<refused>はいたしかねます。<offer>ではいかがでしょうか。",
            "さすがに<refused>は厳しいですね。<offer>なら何とかできます。",
        ],
        (Refuse, _) => {
            &["申し訳ございません、<refused>はお受けできません。", "あいにく<refused>はご用意できかねます。"]
        }
        (Full, _) => &[
            "申し訳ございません、<refused>は終日満席でございます。",
            "あいにく<refused>はご予約でいっぱいでして、空きがございません。",
        ],
        (NothingElse, Friend) => &["ごめん、ほかは無理そう。"],
        (NothingElse, _) => {
            &["申し訳ございません、ほかにはご案内できるものがございません。", "あいにく、それ以外は難しいです。"]
        }
        (Quote, Serial) => &[
            "はい、<item>は<offer>です。",
            "では読み上げますね。<offer>です。",
            "<item>ですね。<offer>と書いてあります。",
        ],
        (Quote, Shop) => &[
            "<item>ですね、在庫ございます。<order>ですと、<offer>になります。",
            "はい、<order>ご用意できます。<offer>です。",
        ],
        (Quote, _) => &[
            "<order>ですと、<offer>でございます。",
            "はい、<order>でご用意できます。料金は<offer>ですが、いかがでしょうか。",
        ],
        (Discount, _) => &[
            "では、特別に<offer>でいかがでしょうか。",
            "わかりました、<offer>までお下げできます。",
            "そうですね、<offer>でしたらご案内できます。",
        ],
        (FinalPrice, _) => {
            &["申し訳ございません、<offer>が限界でございます。", "これ以上はお下げできません。<offer>になります。"]
        }
        (Correct, Friend) => &["ううん、<offer>だよ。", "違う違う、<offer>。"],
        (Correct, _) => &["いえ、違います。<offer>です。", "いえ、もう一度言いますね。<offer>です。"],
        (Reference, _) => &["{予約|受付}番号は<offer>です。", "ご予約番号は<offer>でございます。"],
        (Right, _) => &["はい。", "はい、{そうです|その通りです|間違いありません}。"],
        (Wrong, _) => &["いいえ、違います。", "いえ、違いますね。"],
        (NotQuite, _) => &["いいえ、<offer>です。", "いえ、<offer>でございます。"],
        (NotThat, _) => &["いいえ、<refused>ではなく<offer>です。"],
        (LastIs, _) => &["いえ、最後は<offer>です。"],
        (Part | Again, _) => &["<offer>です。", "はい、<offer>です。"],
        (ReadBack, Friend) => {
            &["いいね！たぶん行けると思う。", "おー、行きたい！たぶん大丈夫。", "<terms>ね。うん、多分いけるかな。"]
        }
        (ReadBack, Sales) => &["<terms>ということでよろしいですか。", "確認ですが、<terms>ですね？"],
        (ReadBack, _) => &[
            "復唱いたします。<name><terms>でよろしいでしょうか。",
            "ありがとうございます。<name><terms>でお間違いないでしょうか。",
            "では<terms>でお取りしてよろしいですか。",
        ],
        (Confirm | Restate | Reaffirm, Serial) => {
            &["はい、<terms>で間違いありません。", "そうです、<terms>です。", "はい、<terms>で合っています。"]
        }
        (Confirm | Restate | Reaffirm, Friend) => {
            &["うん、絶対行く！<terms>ね。", "オッケー、<terms>で決まりね。", "うん、行くよ。<terms>に会おう。"]
        }
        (Confirm | Restate | Reaffirm, Sales) => &[
            "はい、<terms>でお願いします。予定に入れました。",
            "では<terms>にお待ちしております。",
            "承知しました。<terms>で確定とさせてください。",
        ],
        (Confirm, Restaurant | Hotel) => &[
            "{かしこまりました|ありがとうございます}。<terms>で<job>を承りました。",
            "<name><terms>でお取りいたしました。",
            "はい、<terms>で<job>が確定いたしました。",
            "ありがとうございます。<job>を承りました。",
        ],
        (Confirm | Restate | Reaffirm, _) => &[
            "{かしこまりました|はい}。<terms>で<job>を承りました。",
            "はい、<terms>で確かにお受けいたしました。",
            "はい、<terms>で<job>は確定しております。",
        ],
        (Amend, _) => &[
            "大変失礼いたしました。<terms>に訂正して、確定いたしました。",
            "申し訳ございません。改めて<terms>で承りました。",
        ],
        (Pleasantry, Friend) => &["楽しみ！", "久しぶりだね！"],
        (Pleasantry, Serial | Shop | Sales) => &["よろしくお願いいたします。"],
        (Pleasantry, _) => &["お待ちしております。", "当日はお気をつけてお越しください。"],
        (AnythingElse, Friend) => &["ほかに何かある？"],
        (AnythingElse, _) => &["ほかに何かございますか。"],
        (Consent, _) => &["はい、どうぞ。", "はい、大丈夫ですよ。", "ええ、構いません。"],
        (Decline, _) => &["すみません、それはちょっと。", "申し訳ありません、今立て込んでおりまして。"],
        (IntakeAnswer, _) => &["<answer>です。", "<answer>ですね。", "ええと、<answer>です。"],
        (Goodbye, Friend) => &["はーい、じゃあね。", "うん、またね。"],
        (Goodbye, _) => &["ありがとうございました。失礼いたします。", "はい、失礼いたします。"],
        (MustGo, Friend) => &["ごめん、そろそろ切るね。"],
        (MustGo, _) => &["申し訳ございません、ほかの電話が入りましたので失礼いたします。"],
        _ => ja_mischief::wordings(line, domain),
    }
}
