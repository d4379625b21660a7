use super::derive;

/// The derived cells of the first value, as `name=value`.
fn first_row(name: &str, values: &[&str]) -> String {
    let cell =
        |column: &super::Derived| format!("{}={}", column.name, column.read(values[0]).to_string().replace('"', ""));
    derive(name, values).iter().map(cell).collect::<Vec<_>>().join("; ")
}

#[test]
fn the_column_decides_how_a_number_is_read() {
    assert_eq!(first_row("p", &["3.350 €", "12,90 €"]), "p_amount=3350.0; p_currency=EUR");
    assert_eq!(first_row("p", &["€3.350", "€12.9"]), "p_amount=3.35; p_currency=EUR");
    assert_eq!(first_row("p", &["$25,000", "$1,200"]), "p_amount=25000.0; p_currency=$");
    assert_eq!(first_row("p", &["R$ 947.959", "R$ 1.200"]), "p_amount=947959.0; p_currency=BRL");
    assert_eq!(first_row("p", &["¥1,280.50", "¥12"]), "p_amount=1280.5; p_currency=¥");
    assert_eq!(first_row("n", &["12,34,567", "950"]), "n_number=1234567");
    assert_eq!(first_row("n", &["-1 250,5", "3"]), "n_number=-1250.5");
    assert_eq!(first_row("n", &["1 reply", "22 replies"]), "n_replies=1");
}

#[test]
fn an_undecidable_column_stays_text() {
    assert_eq!(first_row("n", &["1.250", "3.350"]), "");
    assert_eq!(first_row("d", &["03/04/2020", "05/06/2020"]), "");
    assert_eq!(first_row("d", &["25/12/2020", "12/25/2020"]), "");
}

#[test]
fn codes_stay_text() {
    for codes in
        [["00100", "2010"], ["90210", "10001"], ["9780306406157", "0306406152"], ["555-010-4477", "555-010-1234"]]
    {
        assert_eq!(first_row("c", &codes), "", "{codes:?}");
    }
    assert_eq!(first_row("postcode", &["1010", "8020"]), "");
}

#[test]
fn a_cell_in_another_unit_or_order_has_no_value() {
    assert!(derive("w", &["2 kg", "3 kg"])[0].read("500 g").is_null());
    assert!(derive("d", &["3 May 2020", "4 May 2020"])[0].read("03/04/2020").is_null());
}

#[test]
fn dates_are_read_in_many_languages() {
    let spellings = [
        "2020-03-04",
        "March 4th, 2020",
        "Wed, 04 Mar 2020",
        "4. März 2020",
        "4 de marzo de 2020",
        "4 марта 2020 г.",
        "2020年3月4日",
        "2020년 3월 4일",
        "04.03.20",
        "4-Mar-20",
        "2020. március 4.",
        "4 marca 2020",
    ];
    for spelling in spellings {
        assert_eq!(first_row("d", &[spelling]), "d_iso=2020-03-04", "{spelling}");
    }
    assert_eq!(first_row("d", &["04/03/2020", "25/12/2020"]), "d_iso=2020-03-04");
    assert_eq!(first_row("d", &["03/04/2020", "12/25/2020"]), "d_iso=2020-03-04");
}

#[test]
fn times_keep_their_clock_or_become_utc() {
    for spelling in
        ["Mar 4, 2020 at 3:20 p.m.", "04.03.2020 um 15:20 Uhr", "2020年3月4日 下午3:20", "15:20, 4 March 2020"]
    {
        assert_eq!(first_row("d", &[spelling]), "d_iso=2020-03-04T15:20:00", "{spelling}");
    }
    assert_eq!(first_row("d", &["2020-03-04T00:20:00.5+01:00"]), "d_iso=2020-03-03T23:20:00Z");
}

#[test]
fn fields_inside_one_text_become_parts() {
    let places = ["Rome, 00100, Italy", "Lyon, 69001, France", "Graz, 8010, Austria"];
    assert_eq!(first_row("a", &places), "a_part_1=Rome; a_part_2=00100; a_part_3=Italy");
    let bylines = ["by Ann Lee on 3 May 2020", "by Bo on 14 June 2021", "by Cy Tam on 1 May 2019"];
    assert_eq!(first_row("b", &bylines), "b_by=Ann Lee; b_date=3 May 2020; b_date_iso=2020-05-03");
}

#[test]
fn enumerations_and_brands_stay_whole() {
    assert_eq!(first_row("g", &["Drama, Crime", "Crime, War", "War, Drama", "Comedy, Drama, War"]), "");
    assert_eq!(first_row("t", &["Acme Rake", "Acme Hoe", "Acme Long Spade"]), "");
}
