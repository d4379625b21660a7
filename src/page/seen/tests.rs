use crate::page::content::{Content, Kind};
use crate::page::testing::page_at;

fn content(html: &str) -> Content {
    page_at("https://yard.example/", html).content
}

/// The page's texts, with a bar between those that are nodes of their own.
fn seen(html: &str) -> String {
    let content = content(html);
    let leaves = content.ids().filter(|&node| content[node].kind == Kind::Text);
    leaves.map(|leaf| content.text(leaf)).collect::<Vec<_>>().join("|")
}

#[track_caller]
fn all_seen_as(expected: &str, pages: &[&str]) {
    for html in pages {
        assert_eq!(seen(html), expected, "{html}");
    }
}

/// Each row's cells, as `header=text`.
fn rows(html: &str) -> Vec<String> {
    let content = content(html);
    let cell = |&cell: &u32| format!("{}={}", content.header(cell), content.text(cell));
    let rows = content.ids().filter(|&node| &*content[node].tag == "tr" && content[node].texts > 0);
    rows.map(|row| content[row].children.iter().map(cell).collect::<Vec<_>>().join(" ")).collect()
}

fn pictures(html: &str) -> Vec<String> {
    let content = content(html);
    content.ids().filter(|&node| &*content[node].tag == "img").map(|node| content.src(node).to_owned()).collect()
}

fn extras(html: &str, label: &str) -> Vec<String> {
    let content = content(html);
    let owners = content.ids().filter(|&node| content.label(node) == label);
    owners.flat_map(|node| content.extras(node)).map(|(name, value)| format!("{name}={value}")).collect()
}

#[test]
fn a_sort_key_is_no_part_of_its_cell_however_it_is_hidden() {
    let cell = |style: &str, key: &str| format!("<style>{style}</style><table class=t><tr><td>{key}1,250</table>");
    for (style, key) in [
        ("", "<span style='DISPLAY: none !important'>0001250</span>"),
        ("", "<span hidden>0001250</span>"),
        ("", "<div style='visibility:hidden'>0001250</div>"),
        ("", "<span class=visually-hidden>0001250</span>"),
        ("", "<span><span class=d-none>0001250</span></span>"),
        ("", "<span aria-hidden=true>0001250</span>"),
        (".t td > i:first-child{display:none}", "<i>0001250</i>"),
        ("[data-key]{position:absolute;clip:rect(0,0,0,0)}", "<i data-key>0001250</i>"),
        ("@layer a{.k:not(:focus){width:1px;height:1px;overflow:hidden}}", "<i class=k>0001250</i>"),
    ] {
        assert_eq!(seen(&cell(style, key)), "1,250", "{style} {key}");
    }
}

#[test]
fn the_cascade_decides_between_rules() {
    all_seen_as(
        "7|oak",
        &[
            "<style>#a{display:inline}.k{display:none}</style><p><i id=a class=k>7</i> oak",
            "<style>.k{display:none}</style><p><i class=k style=display:inline>7</i> oak",
            "<style>i{display:inline!important}</style><p><i style=display:none>7</i> oak",
            "<style media=print>i{display:none}</style><p><i>7</i> oak",
            "<style>i:hover,i::before,b i{display:none}</style><p><i>7</i> oak",
        ],
    );
}

#[test]
fn of_two_widths_the_wide_one_is_read() {
    let cell = |wide: &str, narrow: &str| {
        format!("<p><span class='{wide}'>2 May 2026</span><span class='{narrow}'>2/5</span>")
    };
    all_seen_as(
        "2 May 2026",
        &[
            &cell("hidden md:inline", "md:hidden"),
            &cell("d-none d-lg-block", "d-lg-none"),
            &cell("hide-mobile", "mobile-only"),
            &cell("date--desktop", "date--mobile"),
            &cell("date-long", "date-short"),
            &(cell("w", "n") + "<style>.n{@media (width>=40rem){display:none}}</style>"),
        ],
    );
}

#[test]
fn a_second_copy_of_a_list_gives_nothing() {
    let items: String = (1..4).map(|n| format!("<li><a href=/{n}>Oak {n}</a><b>${n}</b>")).collect();
    let once = seen(&format!("<ul>{items}</ul>"));
    all_seen_as(
        &once,
        &[
            &format!("<ul class=a>{items}</ul><ul class=b>{items}</ul>"),
            &format!("<ul>{items}</ul><ol hidden>{}</ol>", items.replace("Oak ", "O")),
        ],
    );
}

#[test]
fn tabs_and_collapsed_parts_are_data_and_decoys_are_not() {
    assert_eq!(seen("<div role=tabpanel>Oak</div><div role=tabpanel hidden>Oiled</div>"), "Oak|Oiled");
    assert_eq!(seen("<dl><dt>Solid?<dd hidden>Yes</dl><p>Oak…<span hidden>and ash</span>"), "Solid?|Yes|Oak…|and ash");
    let list = |hidden: &[usize]| {
        let item = |n| format!("<li class=x {}><b>n{n}</b><i>i</i>", if hidden.contains(&n) { "hidden" } else { "" });
        seen(&(0..6).map(item).collect::<String>()).matches('n').count()
    };
    assert_eq!([list(&[1, 5]), list(&[3, 4, 5]), list(&[5])], [4, 6, 6]);
}

#[test]
fn words_for_screen_readers_name_a_value_or_stand_for_its_picture() {
    let named = content("<p><span class=sr-only>Bedrooms</span>3");
    assert!(named.ids().any(|node| (named.name(node), named.text(node)) == ("Bedrooms", "3")));
    assert_eq!(seen("<p><span class=sr-only>Four stars</span><span aria-hidden=true>★★★★</span>"), "Four stars");
    assert_eq!(seen("<p><i class=material-icons>place</i>Ghent"), "Ghent");
    let pieces = "<span aria-hidden=true><b>$</b><b>10</b><b>99</b></span>";
    assert_eq!(seen(&format!("<p><span class=a-offscreen>$10.99</span>{pieces}")), "$10.99");
}

#[test]
fn a_price_in_pieces_is_one_amount() {
    all_seen_as(
        "$10.99",
        &[
            "<p>$10<sup>99</sup>",
            "<p><sup>$</sup>10<sup>.99</sup>",
            "<p><span>$</span><span>10<span>.</span></span>\n<span> 99 </span>",
            "<p><span>$10</span><span class=price-cents>99</span>",
        ],
    );
    assert_eq!(seen("<html lang=de><p>1.299<sup>95</sup> <span>€</span>"), "1.299,95 €");
    assert_eq!(seen("<p><span>$10</span><span class=stock>12</span>"), "$10|12");
    assert_eq!(seen("<p>10<sup>23</sup>"), "10|23");
}

#[test]
fn a_struck_price_is_apart_from_the_one_to_pay() {
    for html in [
        "<p><s>$20</s>$10",
        "<p>$10<span class=price--old>$20</span>",
        "<p><span><b style='text-decoration:line-through'>$20</b></span><ins>$10</ins>",
    ] {
        let content = content(html);
        let text = |tag: &str| {
            let node = content.ids().find(|&node| &*content[node].tag == tag).unwrap();
            content.current_text_between(node, node)
        };
        assert_eq!([text("p"), text("del")], ["$10", "$20"], "{html}");
    }
}

#[test]
fn a_button_is_not_glued_to_a_value() {
    for html in ["<p>£80.50<a href=/b>Book</a>", "<p>£80.50<button>BOOK</button>"] {
        let content = content(html);
        assert_eq!(content.text(content.root).to_lowercase(), "£80.50 book");
    }
}

#[test]
fn highlights_do_not_cut_a_text() {
    all_seen_as(
        "An oak stool",
        &["<p>An <mark>oak</mark> stool", "<p><span>An </span><b class=hl>oak</b><span> stool</span>"],
    );
    let cut = "<p><span>A stool that is made from </span><b>oak</b><span> and then oiled</span><p><b>Oak</b><span> bench</span>";
    assert_eq!(seen(cut), "A stool that is made from oak and then oiled|Oak bench");
    assert_eq!(seen("<p><span class=highlight>New</span><span>Oak stool</span>"), "New|Oak stool");
}

#[test]
fn a_drawn_rating_gets_words() {
    let star = |kind: &str| format!("<i class='fa fa-star{kind}'></i>");
    let stars = format!("<p>{}{}{}", star("").repeat(3), star("-half"), star("-o"));
    all_seen_as(
        "3.5",
        &[
            "<i class='stars stars-3-5'></i>",
            "<i class=rating_35></i>",
            "<i class=stars style='--rating: 3.5'></i>",
            &stars,
        ],
    );
    assert_eq!(seen("<p class='star-rating Three'><i class=icon-star></i></p>"), "3");
    assert_eq!(seen("<p><i class=rating-80></i><p><i class=rating-40></i>"), "80|40");
    assert_eq!(seen(&format!("<div aria-label='Rated 3.4 out of 5'>{stars}</div>")), "Rated 3.4 out of 5");
    assert_eq!(seen("<p><a href=/2 aria-label='Page 2 of 5'></a><i class=star-icon-16></i>"), "");
}

#[test]
fn a_tick_in_a_cell_is_a_value() {
    let cells =
        "<td><svg><title>Included</title></svg><td><i class='fa fa-check'></i><td><svg><use href=#icon-cross /></svg>";
    assert_eq!(rows(&format!("<table><tr>{cells}</table>")), ["=Included =yes =no"]);
}

#[test]
fn pictures_are_found_in_styles_sets_and_noscript() {
    for html in [
        "<div style=\"background: #fff url('/oak.jpg') no-repeat\"></div>",
        "<div data-bg=/oak.jpg></div>",
        "<img src=/blank.gif srcset='/oak.jpg, /oak2.jpg 2x'>",
        "<picture><source srcset='/oak.jpg 400w'><img src=data:,></picture>",
        "<p><img src=data:,><noscript><img src=/oak.jpg></noscript>",
        "<p><img data-src=/oak.jpg><noscript><img src=/oak.jpg></noscript>",
        "<p>Oak<noscript><img src=/oak.jpg></noscript>",
    ] {
        assert_eq!(pictures(html), ["/oak.jpg"], "{html}");
    }
}

#[test]
fn unshown_values_belong_to_their_own_record() {
    let card = "<li data-year=2011><meta itemprop=sku content=A1><span itemprop=brand itemscope><meta itemprop=name content=Elm></span>\
                <b>a</b><b>b</b><b data-own=1>c</b><li>d";
    assert_eq!(extras(card, "li"), ["data-year=2011", "itemprop:sku=A1", "itemprop:brand.name=Elm"]);
    let select = "<p><label>Size</label><select><option>Choose one<option>S<optgroup><option>M</optgroup></select>";
    assert_eq!(extras(select, "p"), ["options:Size=S\nM"]);
}

#[test]
fn noscript_is_read_unless_it_is_a_notice_or_a_copy() {
    all_seen_as(
        "Oak|Oiled twice",
        &[
            "<h1>Oak</h1><noscript><p>Oiled twice</p></noscript>",
            "<h1>Oak</h1><p>Oiled twice</p><noscript><p>Oiled twice</p></noscript>",
            "<h1>Oak</h1><p>Oiled twice</p><noscript>Bitte JavaScript einschalten.</noscript>",
        ],
    );
}

#[test]
fn a_shadow_root_shows_its_slots_filled_and_keeps_its_rules_to_itself() {
    for mode in ["shadowrootmode", "shadowmode"] {
        let shadow =
            "<style>i{display:none}</style><h3><slot name=t>None</slot></h3><p><i>0</i>$5</p><slot>Empty</slot>";
        let html =
            format!("<x-card><template {mode}=open>{shadow}</template><b slot=t>Oak</b></x-card><p><i>7</i> left");
        assert_eq!(seen(&html), "Oak|$5|Empty|7|left");
    }
}

#[test]
fn a_streamed_part_takes_the_place_of_its_fallback() {
    all_seen_as(
        "Oak|$5|End",
        &[
            "<h1>Oak</h1><!--$?--><template id=B:0></template><!--$--><p>Wait</p><!--/$--><p>More</p><!--/$-->\
             <p>End</p><div hidden id=S:0><p>$5</div>",
            "<h1>Oak</h1><template id=pl-1></template><p>Wait</p><!--pl-1--><p>End</p><template id=1><p>$5</p></template>",
            "<h1>Oak</h1><p id=a>Wait</p><p>End</p><template id=b>$5</template><script>swap('a', 'b')</script>",
        ],
    );
    assert_eq!(seen("<div hidden id=S:0><template id=B:0></template><p>Its own part</div>"), "Its own part");
}

#[test]
fn a_grid_of_cells_gets_rows_and_one_of_cards_does_not() {
    let cells = |class: &str, texts: &str| -> String {
        texts.split(' ').map(|text| format!("<div class={class}>{text}</div>")).collect()
    };
    let grid = |style: &str| {
        format!("<div style='{style}'>{}{}</div>", cells("h", "Piece Town Fee"), cells("c", "Oak Ghent $5 Elm Cork $6"))
    };
    for style in ["grid-template-columns: repeat(2, 1fr) 4em", ""] {
        assert_eq!(rows(&grid(style)), ["Piece=Oak Town=Ghent Fee=$5", "Piece=Elm Town=Cork Fee=$6"]);
    }
    assert_eq!(rows(&format!("<div class=grid-cols-3>{}</div>", cells("c", "a b c d e f g h i"))), [""; 0]);
}

#[test]
fn records_in_columns_become_rows() {
    let table = "<table><tr><td><th>Oak<th>Elm<tr><th>Fee<td>$5<td>$6<tr><th>Town<td>Ghent<td>Cork</table>";
    assert_eq!(rows(table), ["=Oak Fee=$5 Town=Ghent", "=Elm Fee=$6 Town=Cork"]);
    let upright = "<table><tr><td><th>Fee<th>Town<tr><th>Oak<td>$5<td>Ghent<tr><th>Elm<td>$6<td>Cork</table>";
    assert_eq!(rows(upright), ["=Oak Fee=$5 Town=Ghent", "=Elm Fee=$6 Town=Cork"]);
}

#[test]
fn each_fact_of_a_wide_table_gets_a_row() {
    let table = "<table><tr><th>Wood<td>Oak<th>Town<td>Ghent<tr><td>Fee:<td>$5<td><td></table>";
    assert_eq!(rows(table), ["=Wood =Oak", "=Town =Ghent", "=Fee: =$5"]);
}

#[test]
fn rules_that_take_too_long_to_match_are_refused() {
    let html = format!("<style>{}</style>{}", "b ~ i{display:none}".repeat(40), "<i></i>".repeat(3000));
    let mut dom = crate::page::dom::parse(&html, Default::default()).unwrap();
    assert!(matches!(super::arrange(&mut dom, Default::default()), Err(crate::error::Skip::TooMuchStyle(_))));
}
