//! Today is Wednesday 10 March 2027.

use super::check;

#[test]
fn english_dates() {
    check(
        "
        We have you on April 2nd. => 2027-04-02
        on June, second at noon => 2027-06-02; 12:00
        on the twenty-first of april => 2027-04-21
        april the um twenty first => 2027-04-21
        april twenty twenty first => 2027-04-21
        Sept. 4, 2028 => 2028-09-04
        june third twenty twenty eight => 2028-06-03
        3 May => 2027-05-03
        January 8 => 2028-01-08
        the 11th of this month => 2027-03-11
        the 2nd of next month => 2027-04-02
        next month on the 15th => 2027-04-15
        Is the 9th free? => 2027-04-09
        day after tomorrow => 2027-03-12
        this Saturday => 2027-03-13
        next Friday => 2027-03-19
        Monday of next week => 2027-03-15
        next week on Thursday => 2027-03-18
        a week on Friday => 2027-03-19
        Monday in two weeks => 2027-03-22
        next week Tuesday or Wednesday => 2027-03-16; 2027-03-17
        Thursday or Friday next week => 2027-03-18; 2027-03-19
        Tuesday week => 2027-03-23
        tomorrow or the 5th => 2027-03-11; 2027-04-05
        on nineteenth six pm => 2027-03-19; 18:00
        in ten days => 2027-03-20
        two weeks from tomorrow => 2027-03-25
        the first Monday in May => 2027-05-03
        Friday, March 12th => 2027-03-12
        Sat 13 March => 2027-03-13
        tomorrow, the 11th => 2027-03-11
        next Friday the 12th => 2027-03-12
        2027-04-02 => 2027-04-02
        25/12 => 2027-12-25
        for two March 12th => #2; 2027-03-12
        March 12 7 pm => 2027-03-12; 19:00
        ",
    );
}

#[test]
fn japanese_dates() {
    check(
        "
        ４月２日にお願いします => 2027-04-02
        四月二十一日 => 2027-04-21
        くがつじゅうににちです => 2027-09-12
        しがつついたちに => 2027-04-01
        ごがつのはつかでおねがいします => 2027-05-20
        再 来週 の 月 曜日 => 2027-03-22
        4 月 えーと 2 日 => 2027-04-02
        令和10年1月5日 => 2028-01-05
        来年の3月20日 => 2028-03-20
        3月12日(金) => 2027-03-12
        12日の金曜日 => 2027-03-12
        再来週の月曜 => 2027-03-22
        らいしゅうのかようび => 2027-03-16
        来月の5日 => 2027-04-05
        来月の第2火曜日 => 2027-04-13
        今月末 => 2027-03-31
        あさってなら => 2027-03-12
        3週後の金曜 => 2027-04-02
        来週でしたら木曜が => 2027-03-18
        6月の6、7日 => 2027-06-06; 2027-06-07
        3日後 => 2027-03-13
        2週間後 => 2027-03-24
        4/5から2泊3日 => 2027-04-05; Nights(2); Duration
        ",
    );
}

#[test]
fn doubtful_dates_are_never_guessed() {
    check(
        "
        04/05 => Date?2027-04-05/2027-05-04
        February 30th => Date?
        2月30日 => Date?
        Thursday, March 12th => wrong weekday
        Monday the 12th => wrong weekday
        3月12日木曜日 => wrong weekday
        Wednesday => Date?2027-03-10/2027-03-17
        next week we have Friday => Date?7 days; Date?2027-03-12/2027-03-19
        sometime next week => Date?7 days
        4月になります => Date?30 days
        the 31st of next month => Date?
        ",
    );
}

#[test]
fn stays_and_ranges() {
    check(
        "
        checking in April 2nd and checking out on Monday the 5th => 2027-04-02 CheckIn; 2027-04-05 CheckOut
        April 2nd check-in, April 5th check-out => 2027-04-02 CheckIn; 2027-04-05 CheckOut
        april second check out april fifth => 2027-04-02; 2027-04-05 CheckOut
        4月2日チェックイン、5日チェックアウト => 2027-04-02 CheckIn; 2027-04-05 CheckOut
        チェックアウトは4月5日です => 2027-04-05 CheckOut
        from May 30th to the 2nd => RangeStart 2027-05-30; RangeEnd 2027-06-02
        check in day after tomorrow => 2027-03-12 CheckIn
        March 22nd until Friday => RangeStart 2027-03-22; RangeEnd 2027-03-26 CheckOut
        stay until April 5th => AtMost 2027-04-05 CheckOut
        move the checkout to April 5th => 2027-04-05 CheckOut
        May 3-5 => RangeStart 2027-05-03; RangeEnd 2027-05-05
        5月3日から5日まで => RangeStart 2027-05-03; RangeEnd 2027-05-05
        for three days from April 2nd => Duration; 2027-04-02
        by Friday => AtMost 2027-03-12
        come by Friday => 2027-03-12
        20日までに => AtMost 2027-03-20
        ",
    );
}

#[test]
fn words_that_only_look_like_dates() {
    check(
        "
        How may I help you today? =>
        Give me a second, first of all. =>
        her date of birth is May 4th, 2021 => Age
        august ninth nineteen seventy two => Age
        昭和60年4月1日 => Age
        いかようにも =>
        July 2nd, 1979 => Age
        we sat in the sun =>
        on the 3rd floor => Address
        It's on 5th Avenue => Address
        本日はお電話ありがとうございます =>
        いつかまた、どうしようか、そうなのか =>
        きょうとのアスパラ =>
        3日間、5日ほどかかります => Duration; About Duration
        ",
    );
}
