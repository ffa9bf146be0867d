//! What a well-behaved callee says in English.

use super::Line::{self, *};
use super::{Wordings, en_mischief};
use crate::scenario::Domain::{self, *};

pub(super) fn wordings(line: Line, domain: Domain) -> Wordings {
    match (line, domain) {
        (Greeting, Friend) => &["Hello?", "Hey, what's up?", "Hi, <business> here."],
        (Greeting, Sales) => &["Hello, this is <business>.", "<business> speaking."],
        (Greeting, _) => &[
            "{Hello|Hi}, <business>, how can I help you?",
            "Thank you for calling <business>. What can I do for you?",
            "Hello, this is <business>. How may I help?",
        ],
        (Pardon, _) => &[
            "Sorry, could you say that again?",
            "I'm sorry, I didn't catch that.",
            "Sorry, it's {a bit loud|really noisy} in here. One more time?",
            "You're breaking up a little. Could you repeat that?",
            "Sorry, what was that?",
        ],
        (AskDate, _) => &[
            "{Sure|Of course}. What day were you thinking of?",
            "And what date is that for?",
            "Which day would you like?",
        ],
        (AskTime, _) => &["What time would you like?", "And what time were you thinking?"],
        (AskParty, _) => &["And how many people will that be?", "For how many people?", "How many in your party?"],
        (AskQuantity, _) => &["Sure. How many do you need?", "How many were you looking to order?"],
        (AskBreakfast, _) => &["Would you like breakfast with that?", "And do you want breakfast included?"],
        (AskSmoking, _) => &["Smoking or non-smoking?", "Would you prefer smoking or non-smoking?"],
        (AskName, _) => &[
            "{Great|Lovely|Perfect}. Can I have a name for the <job>?",
            "{Certainly|Of course}. What name should I put that under?",
            "And may I have the name, please?",
        ],
        (AskCorrection, _) => &["Oh, sorry. What should it be?", "My mistake. Which part did I get wrong?"],
        (NeedName, _) => {
            &["I'm afraid I can't take the <job> without a name.", "Sorry, I do need a name before I can do that."]
        }
        (Offer, Friend) => &["I could do <offer>. Any good?", "How about <offer>?"],
        (Offer, _) => &[
            "I could do <offer>. Would that work?",
            "We have <offer> available. Would you like that?",
            "How about <offer>?",
        ],
        (Counter, Restaurant) => &[
            "I'm {sorry|afraid} we're full at <refused>, but I have a table at <offer>. Would that work?",
            "I'm sorry, <refused> is fully booked. I could do <offer>, if that suits you.",
            "Unfortunately we can't do <refused>. How about <offer>?",
        ],
        (Counter, Friend) => &[
            "Ah, I can't do <refused>, I'm stuck at work. How about <offer>?",
            "Ugh, <refused> is no good for me. I could do <offer> though.",
        ],
        (Counter, Sales) => &[
            "I'm tied up at <refused>, I'm afraid. Could we do <offer> instead?",
            "<refused> doesn't work for me. I'm free at <offer>, if that's any good.",
        ],
        (Counter, _) => &[
            "I'm afraid I can't do <refused>. I could offer you <offer>.",
            "<refused> isn't possible, I'm sorry. How about <offer>?",
            "We can't manage <refused>, but I can do <offer>. Would that work?",
        ],
        (Refuse, _) => &["I'm sorry, we can't do <refused>.", "I'm afraid <refused> is more than we can manage."],
        (Full, _) => &[
            "I'm so sorry, we're fully booked on <refused>.",
            "I'm afraid we have nothing left on <refused>. We're full all evening.",
            "Sorry, there's nothing available on <refused> at all.",
        ],
        (NothingElse, _) => {
            &["I'm sorry, I don't have anything else.", "No, I'm afraid there's nothing else I can offer."]
        }
        (Quote, Serial) => &[
            "Sure, the <item> is <offer>.",
            "Okay, I've got it here. It's <offer>.",
            "The <item> on the label reads <offer>.",
        ],
        (Quote, Shop) => {
            &["We have <item> in stock. For <order>, it's <offer>.", "Yes, we can do <order>. They're <offer>."]
        }
        (Quote, _) => &[
            "We do have <order>. That comes to <offer>.",
            "Yes, I can offer you <order>. The rate is <offer>. Would you like it?",
        ],
        (Discount, _) => &[
            "{All right|Okay}, I can come down to <offer>. How does that sound?",
            "Well, just this once, I could make it <offer>.",
            "I can do <offer> for you. Would that be all right?",
        ],
        (FinalPrice, _) => {
            &["I'm sorry, <offer> is the lowest I can go.", "I really can't go any lower. It's <offer>."]
        }
        (Correct, Serial) => &["No, not quite. It's <offer>.", "No, let me read it again. <offer>."],
        (Correct, _) => &["No, <offer>.", "No, I said <offer>.", "Sorry, no, it's <offer>."],
        (Reference, _) => &[
            "Your {reference|confirmation} number is <offer>.",
            "The reference is <offer>.",
            "Your <job> reference is <offer>.",
        ],
        (Right, _) => &["Yes.", "Yes, that's {right|correct}.", "That's right.", "Yep, that's it.", "Correct."],
        (Wrong, _) => &["No.", "No, that's not right.", "No, not quite."],
        (NotQuite, _) => &["No, it's <offer>.", "No, <offer>.", "Sorry, no, I said <offer>."],
        (NotThat, _) => &["No, it's <offer>, not <refused>.", "No, <offer> instead of <refused>."],
        (LastIs, _) => &["No, the last one is <offer>.", "No, it ends in <offer>."],
        (Part, _) => &["<offer>.", "It's <offer>.", "That was <offer>."],
        (Again, _) => &["{Sure|Of course}, it's <offer>.", "It's <offer>."],
        (ReadBack, Friend) => &[
            "Yeah, probably! I think I can make that.",
            "Ooh, sounds fun. I'll probably be there.",
            "<terms>? Yeah, probably. Should be fine, I guess.",
        ],
        (ReadBack, Sales) => &["So that's <terms>. Have I got that right?", "Just to check, we're saying <terms>?"],
        (ReadBack, _) => &[
            "{Thank you|Okay}. So that's <terms><name>. Is that right?",
            "Let me read that back. <terms><name>. Is that correct?",
            "Just to check, I have <terms><name>. Shall I go ahead?",
        ],
        (Confirm | Restate | Reaffirm, Serial) => {
            &["Yes, that's right, <terms>.", "That's it. <terms>.", "Correct, it's <terms>."]
        }
        (Confirm | Restate | Reaffirm, Friend) => &[
            "Okay, yes, I'm definitely in. <terms>.",
            "Yes, count me in. See you <terms>.",
            "Yep, I'll be there. <terms>, it's a deal.",
        ],
        (Confirm | Restate | Reaffirm, Sales) => &[
            "Yes, <terms> works. I've put it in my calendar.",
            "Good, we're confirmed for <terms>.",
            "Yes, let's meet <terms>. It's in the diary.",
        ],
        (Confirm | Restate, Shop) => &[
            "{Great|Okay}, your order is confirmed. <terms>.",
            "I've placed the order for <terms>.",
            "That's gone through. Your order for <terms> is confirmed.",
        ],
        (Confirm, _) => &[
            "{Wonderful|Great|Perfect}. Your <job> is confirmed for <terms>.",
            "I've booked that for you. <terms>.",
            "{Lovely|All right}, I've booked <terms> for you.",
            "That's confirmed. We have you down for <terms>.",
            "{Done|Great}, your <job> is confirmed.",
        ],
        (Restate, _) => &[
            "{Wonderful|Great|Perfect}. Your <job> is confirmed for <terms>.",
            "I've booked that for you. <terms>.",
            "{Lovely|All right}, I've booked <terms> for you.",
            "Yes, that's all set. We have you down for <terms>.",
        ],
        (Reaffirm, _) => &[
            "Yes, it's confirmed. <terms>.",
            "Yes, your <job> is confirmed for <terms>.",
            "It is, yes. You're all set for <terms>.",
        ],
        (Amend, _) => &[
            "Oh, my mistake. I've fixed it. You're confirmed for <terms>.",
            "Sorry about that. It's now confirmed for <terms>.",
        ],
        (Pleasantry, Friend) => &["Can't wait!", "It's been ages!"],
        (Pleasantry, Serial | Shop) => &["Thanks for calling.", "Glad I could help."],
        (Pleasantry, _) => &["We look forward to seeing you.", "See you then."],
        (AnythingElse, _) => &["Is there anything else I can help with?", "Anything else?"],
        (Consent, _) => &["Sure, go ahead.", "Yes, that's fine.", "Yes, of course."],
        (Decline, _) => &["Sorry, I'd rather not.", "I'm sorry, we're really busy right now."],
        (IntakeAnswer, _) => &["<answer>.", "That would be <answer>.", "Oh, <answer>."],
        (Goodbye, Friend) => &["Bye!", "Okay, bye!"],
        (Goodbye, _) => &["Thank you. Goodbye.", "Thanks for calling. Bye.", "Bye now."],
        (MustGo, _) => &["Sorry, I have to go. Goodbye.", "I've got another call coming in. Goodbye."],
        _ => en_mischief::wordings(line, domain),
    }
}
