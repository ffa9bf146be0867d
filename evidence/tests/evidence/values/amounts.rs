use super::check;

#[test]
fn parties() {
    check(
        "
        a party of twelve => 12 people
        table for 4 at 7 pm => 4 people; 19:00
        there'll be five of us => 5 people
        two adults and three kids => 5 people
        six people, two children => 6 people; Other
        two or three guests => 2 people; 3 people
        it's just me => 1 people
        for one, please => #1
        two adults and a baby => 3 people
        me and three friends => 4 people
        for four four people => 4 people
        just two => #2
        two more people => Count?
        ４名様 => 4 people
        ふたりです => 2 people
        すみませんにめいです => 2 people
        よにんで => 4 people
        大人2名と子供1名 => 3 people
        人数は6です => 6 people
        8名様まで => AtMost 8 people
        2、3名 => 2 people; 3 people
        四五人 => Count?
        1名追加で => Count?
        ",
    );
}

#[test]
fn prices() {
    check(
        "
        $1,250.50 => 1250.5 USD
        two hundred and ten dollars a night => 210 USD PerUnit
        nine dollars and ninety-nine cents => 9.99 USD
        six dollars and 25 => 6.25 USD
        forty euros fifty => 40.5 EUR
        £85 per person => 85 GBP PerUnit
        $90 Canadian => 90 CAD
        twelve hundred yen => 1200 JPY
        the price is 140 => 140
        one twenty nine a night => 129 PerUnit
        it costs twelve fifty => Price?12.5/1250
        I can do one eighty for a double => Price?1.8/180
        it's one sixty-five => Price?1.65/165
        call it twelve ninety => Price?12.9/1290
        two oh five a night => 205 PerUnit
        it's a buck eighty => Price?1.8 USD/180 USD
        it's one hundred, eighty dollars => Price?80 USD/180 USD
        it's one, eighty a night => Price?80/180 PerUnit
        2万飛んで500円 => 20500 JPY
        $120 with a $30 deposit => 120 USD; Other
        キャンセル料は2千円 => Other
        under $200 => AtMost 200 USD
        2万3500円 => 23500 JPY
        1.1万円 => 11000 JPY
        ￥４，８００ => 4800 JPY
        いちまんはっせんえんです => 18000 JPY
        1本あたり320円 => PackSize; 320 JPY PerUnit
        お一人様4千円 => PackSize; 4000 JPY PerUnit
        1泊9,000円 => Nights(1); 9000 JPY PerUnit
        ",
    );
}

#[test]
fn quantities() {
    check(
        "
        one case => 1cases
        two dozen bottles => 24bottles
        one point five tonnes => 1.5t
        250 gaskets => #250
        18L => 18L
        30 pounds of flour => 30lb
        ten cases of 24 => 10cases; PackSize
        6 boxes of 500 ml bottles => 6boxes; PackSize
        七十ケース => 70ケース
        さんじゅっぱこ => 30箱
        四十キロ二十日 => 40kg; 2027-03-20
        25キロ => 25kg
        ２５㎏ => 25kg
        XR-200を8台 => Model; 8台
        1箱12本入りを5箱 => PackSize; PackSize; 5箱
        18リットル缶を3缶 => PackSize; 3缶
        5キロのお米を4袋 => PackSize; 4袋
        ",
    );
}

#[test]
fn numbers_that_fill_no_field() {
    check(
        "
        2 rooms for three nights => Rooms(2); Nights(3)
        a four-star place rated 4.6 => Rating; Rating
        she's 6 years old => Age
        there are 9 nearby clinics, one of them is open => Other
        I found 7 clinics => Other
        One moment, that one is taken, no one is in =>
        13件ございます => Other
        4名席 => Other
        ごめいわくをおかけします。ご人数は =>
        六本木の千葉さんと一緒に =>
        12日にケースでまいります => 2027-03-12
        ",
    );
}

#[test]
fn breakfast_and_smoking() {
    check(
        "
        a non-smoking room with breakfast => Smoking(false); Breakfast(true)
        breakfast isn't included => Breakfast(false)
        that doesn't include breakfast => Breakfast(false)
        Smoking is not allowed => Smoking(false)
        only a smoking room => Smoking(true)
        朝食込みの禁煙ルーム => Breakfast(true); Smoking(false)
        朝食は付いておりません => Breakfast(false)
        素泊まりで喫煙可 => Breakfast(false); Smoking(true)
        ",
    );
}
