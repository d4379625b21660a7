use super::{Derived, Language, Writing};

fn derive_in(tag: &str, name: &str, values: &[&str]) -> Vec<Derived> {
    super::derive(name, values, Writing { language: Language::of(tag).unwrap(), is_shown: true })
}

fn derive(name: &str, values: &[&str]) -> Vec<Derived> {
    derive_in("und", name, values)
}

/// The derived cells of the first value, as `name=value`.
fn first_row(name: &str, values: &[&str]) -> String {
    let cell = |column: &Derived| format!("{}={}", column.name, column.read(values[0]).to_string().replace('"', ""));
    derive(name, values).iter().map(cell).collect::<Vec<_>>().join("; ")
}

/// Each case is a language, the values with ` ; ` between them, and the first derived column.
fn assert_columns(cases: &[(&str, &str, &str)]) {
    let cells = |&(tag, values, _): &(&str, &str, &str)| {
        let values: Vec<&str> = values.split(" ; ").collect();
        let typed =
            derive_in(tag, "x", &values).into_iter().find(|derived| derived.reading != crate::value::Reading::Text);
        let cells = typed.iter().flat_map(|typed| values.iter().map(|value| typed.read(value).to_string()));
        cells.map(|cell| cell.trim_matches('"').trim_end_matches(".0").to_owned()).collect::<Vec<_>>().join(" ")
    };
    let wrong: Vec<_> = cases.iter().map(|case| (case, cells(case))).filter(|(case, cells)| case.2 != cells).collect();
    assert!(wrong.is_empty(), "{}", wrong.iter().map(|wrong| format!("{wrong:?}\n")).collect::<String>());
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

#[test]
fn scales_multiply() {
    assert_columns(&[
        ("und", "$2.1M ; $7 million ; $37K ; $950 ; $1.2bn ; £4.5m", "2100000 7000000 37000 950 1200000000 4500000"),
        ("de", "2,1 Mio. € ; 3 Mrd. € ; 1,5 Billionen € ; 40 Tsd. €", "2100000 3000000000 1500000000000 40000"),
        ("und", "2,1 Mio. € ; 1,5 M€ ; 40 k€", "2100000 1500000 40000"),
        ("ja", "3,350万円 ; 1億2000万円 ; 2千万円 ; 1万5000円", "33500000 120000000 20000000 15000"),
        ("ko", "3억 5,000만원 ; 1.2만원", "350000000 12000"),
        ("en", "₹45 lakh ; ₹1.2 Cr ; Rs. 85 L", "4500000 12000000 8500000"),
        ("en", "1.2K views ; 850 views ; 3M views", "1200 850 3000000"),
        ("en", "37K ; 112K", "37000 112000"),
        ("ru", "1,2 тыс. ; 3 млн", "1200 3000000"),
        ("es", "2,5 mil ; 3 mil millones", "2500 3000000000"),
        ("cs", "2,5 mil. Kč ; 3 tis. Kč", "2500000 3000"),
        ("id", "Rp 2,1 M ; Rp 850 jt", "2100000000 850000000"),
        ("tr", "1,2 B ; 3,4 B", "1200 3400"),
    ]);
}

#[test]
fn a_letter_that_may_be_a_unit_does_not_multiply() {
    assert_columns(&[
        ("en", "60m ; 1.5m", "60 1.5"),
        ("en", "2700K ; 4000K", "2700 4000"),
        ("en", "14K ; 18K", "14 18"),
        ("en-IN", "1.5L ; 2L", "1.5 2"),
        ("en", "12 ; 14 ; 16 ; 12B", "12 14 16 null"),
        ("ko", "3조각 ; 8조각", "3 8"),
        ("tr", "$2.1B ; $3.5B", ""),
        ("und", "€2,5 mil ; €3 mil", ""),
    ]);
}

#[test]
fn a_loss_is_negative_however_it_is_written() {
    assert_columns(&[
        ("und", "($1,277.25) ; $300.00 ; $(5.50) ; $ (7.00)", "-1277.25 300 -5.5 -7"),
        ("und", "CHF-84.90 ; CHF 1’200.00 ; -CHF 5.00 ; CHF −2.50 ; CHF 12.–", "-84.9 1200 -5 -2.5 12"),
        ("und", "84,90- € ; € 12,50- ; –3,00 € ; 12,- €", "-84.9 -12.5 -3 12"),
        ("und", "(1,234) ; 5,678 ; 12", "-1234 5678 12"),
        ("und", "(2.5%) ; 4.0% ; (1.5)%", "-2.5 4 -1.5"),
        ("und", "(12) ; (3)", "12 3"),
        ("und", "(€2.50/kg) ; (€3.10/kg)", "2.5 3.1"),
        ("und", "Now -$5.00 ; Now - $6.00", "-5 6"),
        ("und", "News--90% ; News--75%", "90 75"),
        ("ja", "¥3,350- ; ¥980-", "3350 980"),
    ]);
    assert_eq!(first_row("old_price", &["($12.99)", "($8.50)"]), "");
}

#[test]
fn three_digits_after_a_mark_need_evidence() {
    assert_columns(&[
        ("und", "$12.990 ; $8.490 ; $1.249.990", "12990 8490 1249990"),
        ("en", "$12.990 ; $8.490", "12990 8490"),
        ("es-CL", "$12.345 ; $8.491", "12345 8491"),
        ("es", "$1,299 ; $2,499", "1299 2499"),
        ("en-US", "$3.459 ; $3.899", "3.459 3.899"),
        ("de", "1,799 € ; 1,659 €", "1.799 1.659"),
        ("und", "1,799 € ; 1,659 €", ""),
        ("und", "$3.459 ; $3.899", ""),
        ("und", "KWD 1.250 ; KWD 12.500", "1.25 12.5"),
        ("und", "17,566 ; 2,031", "17566 2031"),
        ("de", "17,566 ; 2,031", "17.566 2.031"),
        ("de", "17.566 ; 2.031", "17566 2031"),
        ("en", "2.125 kg ; 10 kg", "2.125 10"),
        ("und", "1,250 kg ; 2,125 kg", ""),
        ("fr", "17 566 ; 23 031", "17566 23031"),
    ]);
    assert!(derive("p", &["$950", "$12"])[0].read("$12.990").is_null());
    let embedded = Writing { language: Language::of("de").unwrap(), is_shown: false };
    assert!(super::derive("r", &["4.125", "3.875"], embedded).is_empty());
}

#[test]
fn other_digits_minor_units_and_measures_are_numbers() {
    assert_columns(&[
        ("und", "￥３３５０ ; ￥１２，８００", "3350 12800"),
        ("ar", "١٬٢٥٠٫٥ ج.م. ; ٩٩ ج.م.", "1250.5 99"),
        ("und", "39¢ ; $1.29", "0.39 1.29"),
        ("fr", "12€50 ; 3 € ; 2,1 millions d’euros", "12.5 3 2100000"),
        ("es", "S/.120 ; S/ 99.90", "120 99.9"),
        ("und", "99p ; £1.50", "0.99 1.5"),
        ("und", "720p ; 1080p", "720 1080"),
        ("und", "63m² ; 120,5 m² ; 48 m2", "63 120.5 48"),
        ("und", "6,5 l/100 km ; 4,9 l/100 km", "6.5 4.9"),
        ("und", "50 km/h ; 60 km/h ; 70 km/h ; 20 km/l", "50 60 70 null"),
        ("und", "https://a.example/1/x ; https://a.example/2/x", ""),
    ]);
    assert_eq!(first_row("area", &["63m²", "48m²"]), "area_m2=63");
}

#[test]
fn ratings_and_durations_are_numbers() {
    assert_columns(&[
        ("es", "5,0 de 5 ; 4,5 de 5 estrellas", "5 4.5"),
        ("en", "Rated 4.5 out of 5 ; 4 stars out of 5", "4.5 4"),
        ("en", "8/10 ; 7.5 / 10", "8 7.5"),
        ("ja", "5つ星のうち4.3 ; 5つ星のうち5.0", "4.3 5"),
        ("en", "1/2 ; 3/4", ""),
        ("und", "PT10M ; PT1H30M ; P0Y0M1DT0H0M0.000S", "10 90 1440"),
        ("und", "PT3M20S ; PT1H", "200 3600"),
        ("und", "P1M ; P2M", ""),
        ("fr", "08h00 ; 20h30", ""),
        ("und", "1 hr 10 min ; 45 mins ; 2 hours and 5 minutes ; 1.5 hours ; 2h 5m ; 1h30", "70 45 125 90 125 90"),
        ("de", "1 Std. 10 Min. ; 45 Minuten", "70 45"),
        ("ja", "1時間10分 ; 45分", "70 45"),
    ]);
    assert_eq!(first_row("t", &["PT10M", "PT5M"]), "t_minutes=10");
    assert_eq!(first_row("t", &["2 hours", "3 hours"]), "t_hours=2");
}

#[test]
fn a_range_has_two_ends() {
    assert_eq!(first_row("p", &["$40–$55", "$12"]), "p_min=40.0; p_max=55.0; p_currency=$");
    assert_eq!(first_row("p", &["40,50 bis 55 €", "1-2 €"]), "p_min=40.5; p_max=55.0; p_currency=EUR");
    assert_eq!(first_row("p", &["$40-55K", "$60K to $80K"]), "p_min=40000.0; p_max=55000.0; p_currency=$");
    assert_eq!(first_row("p", &["$900 - $1.2K", "$1K - $2K"]), "p_min=900.0; p_max=1200.0; p_currency=$");
    assert_eq!(first_row("p", &["$90+", "$40–$55"]), "p_min=90.0; p_max=null; p_currency=$");
    assert_eq!(first_row("w", &["10–15 kg", "2 kg – 3 kg"]), "w_min_kg=10; w_max_kg=15");
    for pairs in [
        ["3–1", "0–2", "1–4"],
        ["555-1234", "556-7890", "200-3000"],
        ["6-10", "5-11", "6-8"],
        ["14-90", "14-71", "14-55"],
    ] {
        assert_eq!(first_row("s", &pairs), "", "{pairs:?}");
    }
}

#[test]
fn the_language_orders_a_date_that_the_column_does_not() {
    assert_columns(&[
        ("ko", "24.01.03 ; 23.12.25", "2024-01-03 2023-12-25"),
        ("ko", "24. 1. 3. 오후 8:10", "2024-01-03T20:10:00"),
        ("de", "24.01.03 ; 23.12.25", "2003-01-24 2025-12-23"),
        ("und", "24.01.03 ; 24.02.17 ; 24.02.25", ""),
        ("en-GB", "03/04/2020", "2020-04-03"),
        ("en-US", "03/04/2020", "2020-03-04"),
        ("en-US", "03/04/2020 ; 25/12/2020", "2020-04-03 2020-12-25"),
        ("en", "03/04/2020", ""),
        ("und", "03.04.2020 ; 12.25.2020", "2020-03-04 2020-12-25"),
        ("sv", "03/01/24", ""),
        ("ko", "10.2.3 ; 12.1.4", ""),
    ]);
}

#[test]
fn words_and_years_are_read_in_their_language() {
    assert_columns(&[
        ("hr", "3. listopada 2024.", "2024-10-03"),
        ("pl", "3 listopada 2024", "2024-11-03"),
        ("und", "3. listopada 2024.", ""),
        ("en", "3. listopada 2024. ; 5. siječnja 2024.", "2024-10-03 2024-01-05"),
        ("und", "3 ม.ค. 2567 ; 3 มกราคม พ.ศ. 2567 ; 3 ม.ค. 67", "2024-01-03 2024-01-03 2024-01-03"),
        ("und", "۱۳ دی ۱۴۰۲", "2024-01-03"),
        ("und", "3 Jan 24 ; Jan 3, '24 ; 24년 1월 3일", "2024-01-03 2024-01-03 2024-01-03"),
        ("und", "3 Jan 2024 08:10 +09:00 ; 3 Jan 2024 08:10 -05:00", "2024-01-02T23:10:00Z 2024-01-03T13:10:00Z"),
        ("und", "20 sep. 2023 4:13 fm ; 10 apr. 2004 8:07 em", "2023-09-20T04:13:00 2004-04-10T20:07:00"),
        ("und", "12/25/2023 10:40 PTG", "2023-12-25T22:40:00"),
        ("th", "03/01/2567", "2024-01-03"),
        ("ja", "令和6年1月3日 ; 2024年1月3日(水)", "2024-01-03 2024-01-03"),
        ("und", "2024.01.03. 08:10 ; 3 Jan 2024 08:10.", "2024-01-03T08:10:00 2024-01-03T08:10:00"),
        ("und", "3. 1. 2024 8:10 odp.", "2024-01-03T20:10:00"),
        ("en", "Pro 11 2021 ; Pro 12 2022", ""),
    ]);
}
