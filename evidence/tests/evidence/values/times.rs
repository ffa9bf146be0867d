use super::check;

#[test]
fn english_times() {
    check(
        "
        7:30pm => 19:30
        seven thirty p m => 19:30
        seven uh forty-five p.m. => 19:45
        730 pm => 19:30
        7.15pm => 19:15
        7 30 pm => 19:30
        nine oh five am => 09:05
        12 am or 12 pm => 00:00; 12:00
        19:05 => 19:05
        08:15 => 08:15
        nineteen thirty => 19:30
        eighteen hundred hours => 18:00
        twelve noon => 12:00
        quarter to one in the afternoon => 12:45
        twenty past six in the evening => 18:20
        6 in the evening => 18:00
        evening 6:30 => 18:30
        afternoon 3 => 15:00
        tonight at eight => 2027-03-10; 20:00
        at eight tomorrow morning => 08:00; 2027-03-11; Morning
        dinner for two at seven => Evening; #2; 19:00
        seven, seven thirty pm => 19:30
        at five, twenty p m, under Dawson => 17:20
        it's 5, 45 pm => 17:45
        at two, twenty five in the afternoon => 14:25
        at seven, twenty people => 07:00/19:00; 20 people
        table for two eleven thirty am => 2 people; 11:30
        ",
    );
}

#[test]
fn japanese_times() {
    check(
        "
        １９時半 => 19:30
        午後七時十五分 => 19:15
        ごごしちじはんに => 19:30
        じゅうくじさんじゅっぷんから => 19:30
        夜の、えーと、8時 => 20:00
        今夜7時に => 2027-03-10; 19:00
        午後0時半 => 12:30
        深夜1時 => 01:00
        昼の1時 => 13:00
        PM7:30 => 19:30
        正午 => 12:00
        18時10分前 => 17:50
        19時2名 => 19:00; 2 people
        はつかのじゅうくじににめいで => 2027-03-20; 19:00; 2 people
        ",
    );
}

#[test]
fn the_half_of_the_day_is_not_guessed() {
    check(
        "
        7:30 => 07:30/19:30
        at seven => 07:00/19:00
        quarter of seven => 06:45/18:45
        see you at 7 Mr. Abara => 07:00/19:00
        7時、えー、半 => 07:30/19:30
        a nine a m a ten fifteen and a two p m => 09:00; 10:15/22:15; 14:00
        five thirty six fifteen seven forty five => 05:30/17:30; 06:15/18:15; 07:45/19:45
        six thirty seven => 06:37/18:37
        twelve thirty three people => 00:30/12:30; 3 people
        six forty five four people => 06:45/18:45; 4 people
        1:15, one-five => 01:15/13:15
        half seven => 07:30/19:30
        ten to eight => 07:50/19:50
        しちじはん => 07:30/19:30
        Good morning, 2:30 is free => 02:30/14:30
        The morning is full but 2:30 is free => Morning; 02:30/14:30
        seven is fully booked => #7
        730 => #730
        25:00 or 7:75 => Time?; Time?
        19 am => Time?
        午前19時 => Time?
        ",
    );
}

#[test]
fn bounds_and_ranges() {
    check(
        "
        anything after 7 pm => AtLeast 19:00
        8 pm or later => AtLeast 20:00
        around 6:30 pm => About 18:30
        how about 6:30 pm => 18:30
        we close at 10 pm => AtMost 22:00
        from 6 to 9 pm => RangeStart 18:00; RangeEnd 21:00
        between 11 and 2 pm => RangeStart 11:00; RangeEnd 14:00
        5pm-9pm => RangeStart 17:00; RangeEnd 21:00
        from five to ten => RangeStart #5; RangeEnd #10
        6 or 8:30 pm => 18:00; 20:30
        I moved you from 7 pm to 8 => Other; 20:00
        19時以降 => AtLeast 19:00
        19時から => 19:00
        19時前後 => About 19:00
        午後2時から4時まで => RangeStart 14:00; RangeEnd 16:00
        17:00〜22:00 => RangeStart 17:00; RangeEnd 22:00
        19時から20時に変更 => Other; 20:00
        ",
    );
}

#[test]
fn words_that_only_look_like_times() {
    check(
        "
        It takes 45 minutes => Duration
        We're at 12 Harbour Road => Address
        we're at twelve harbour road => Address
        a table at 1 Canal House => Address
        本町2丁目10-8 => Address; Address
        2時間制です => Duration
        一時的に、一時保留 =>
        ごじたくにごじつ =>
        ",
    );
}
