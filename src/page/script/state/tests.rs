use super::*;

fn spell(value: &Value) -> String {
    let joined = |parts: Vec<String>| parts.join(",");
    match value {
        Value::Unknown => "?".into(),
        Value::Scalar(text) => text.clone(),
        Value::Array(items) => format!("[{}]", joined(items.iter().map(spell).collect())),
        Value::Object(entries) => {
            format!("{{{}}}", joined(entries.iter().map(|(key, value)| format!("{key}:{}", spell(value))).collect()))
        }
    }
}

/// What an expression reads as.
pub(super) fn read(code: &str) -> String {
    let mut graph = Graph::default();
    let root = Root { name: String::new(), value: reader::read_json(&mut graph, code), is_state: false };
    spell(&unfold::unfold(&graph, &[root]).unwrap()[0].1)
}

/// Each script has the id that follows it, and is JSON if it has one.
fn try_decode(scripts: &[(&str, &str)]) -> Result<String, Skip> {
    let mut state = State::default();
    let is_left = |&&(code, id): &&(&'_ str, &'_ str)| recognise::format(&script(code, id)).is_none();
    let literals = Vec::from_iter(scripts.iter().filter(is_left).flat_map(|(code, _)| super::super::literals(code)));
    scripts.iter().for_each(|(code, id)| _ = state.takes_script(script(code, id)));
    literals.iter().for_each(|(name, value)| _ = state.takes_literal(name, value));
    let parts = state.decode(|| Subject::new("Oak stool", "", "/piece/4107"))?;
    Ok(parts.iter().map(|(_, value)| spell(value)).collect())
}

fn script<'a>(code: &'a str, id: &'a str) -> Script<'a> {
    Script { code, id, is_json: !id.is_empty(), ..Script::default() }
}

fn decode(code: &str, id: &str) -> String {
    try_decode(&[(code, id)]).unwrap()
}

fn state(literal: &str) -> String {
    decode(&format!("window.__STATE__ = {literal}"), "")
}

/// `rows` are escaped already.
fn flight(rows: &[&str]) -> String {
    let pushes = Vec::from_iter(rows.iter().map(|chunk| format!("self.__next_f.push([1,'{chunk}'])")));
    try_decode(&Vec::from_iter(pushes.iter().map(|push| (push.as_str(), "")))).unwrap()
}

#[test]
fn flight_data_may_be_cut_anywhere() {
    let rows = r#"1:I[7,[],"Card"]¶:HL["/a.css"]¶2:T9,$1¶😀é0:["$","$L1",null,{"text":"$2","n":"$$3"}]¶"#;
    let units: Vec<u16> = rows.replace('¶', "\n").encode_utf16().collect();
    let escaped = |units: &[u16]| units.iter().map(|unit| format!("\\u{unit:04x}")).collect::<Vec<_>>().concat();
    for cut in 0..units.len() {
        assert_eq!(flight(&[&escaped(&units[..cut]), &escaped(&units[cut..])]), "{Card:[{text:$1\n😀é,n:$3}]}");
    }
}

#[test]
fn flight_references_follow_paths_and_marks() {
    let rows = [
        r#"0:["$","div",null,{"id":"x","children":["$","$L9",null,{"a":"$3:0:props:b:1","m":"$Q4","u":"$undefined"}]}]\n"#,
        r#"3:[["$","$L8",null,{"b":["$n12","$5:day"],"f":"$F6"}]]\n4:[["k","$-0"]]\n5:{"day":"$D2024-01-03"}\n"#,
        r#"6:{"id":"action","bound":null}\n8:I[1,[],""]\n9:I[2,[],"default"]\n"#,
    ];
    assert_eq!(flight(&rows), "{a:[{a:2024-01-03,m:{k:0}}],b:[{b:[12,2024-01-03]}]}");
}

#[test]
fn a_binary_chunk_goes_on_with_the_text() {
    let pushes = [("self.__next_f.push([1,'1:o2,'])", ""), ("self.__next_f.push([3,'/wowOnsiYSI6MX0K'])", "")];
    assert_eq!(try_decode(&pushes).unwrap(), "{data:{a:1}}");
}

#[test]
fn the_page_that_is_not_found_gives_no_props() {
    let rows = r#"0:["$","$L1",null,{"parallelRouterKey":"c","notFound":["$","$L2",null,{"code":404}]}]\n"#;
    assert_eq!(flight(&[rows]), "");
}

#[test]
fn devalue_types_are_plain_values() {
    let payload = r#"[["Reactive",1],{"pinia":2},{"a":3,"b":4,"c":5,"d":6,"e":8,"f":-1,"g":9,"h":10},["Ref",7],
        ["Map",7,7],["null","k",7],[-7,9,4,7],"v",["EmptyRef",11],["BigInt","12"],["EmptyRef",12],"0","null"]"#;
    assert_eq!(decode(payload, "__NUXT_DATA__"), "{pinia:{a:v,b:{v:v},c:{k:v},d:[v],e:0,g:12}}");
}

#[test]
fn remix_gives_its_literal_and_what_it_deferred() {
    let context = r#"window.__remixContext = {"url":"/a","state":{"loaderData":{"root":{"a":1},"r":{"a":2}}}};"#;
    let late = r#"__remixContext.r("r", "b", [3]);"#;
    assert_eq!(try_decode(&[(context, ""), (late, "")]).unwrap(), "{b:[3],a:2,outer a:1}");
}

#[test]
fn a_script_that_only_asks_for_a_framework_is_not_taken() {
    let code = "var options = {speed: 3, theme: 'dark'}; if (window.__remixContext || window.__NUXT__) wait()";
    assert!(!is_encoded(code));
    assert!(!is_encoded("window.__STATE__=(function(){var all=[];for(;;){}})()"));
}

#[test]
fn caches_of_older_apollo_and_of_relay_are_linked() {
    let apollo = r#"{"ROOT_QUERY":{"p({\"id\":1})":{type:"id",generated:false,id:"P:1"}},
        "P:1":{"size(1)":2,"size(2)":3,tags:{type:"json",json:["a"]},__typename:"P"}}"#;
    assert_eq!(state(apollo), "{p:{size:2,size 2:3,tags:[a]}}");
    assert_eq!(state(r#"{"client:root":{all:{__refs:["a","b"]}},a:{n:1},b:{n:2}}"#), "{all:[{n:1},{n:2}]}");
}

#[test]
fn records_that_no_query_reaches_are_listed_by_type() {
    let cache =
        r#"{"Tag:1":{__typename:"Tag",id:1},"Shop:2":{__typename:"Shop",id:2},"Tag:3":{__typename:"Tag",id:3}}"#;
    assert_eq!(state(cache), "{Tag:[{id:1},{id:3}],Shop:{id:2}}");
}

#[test]
fn ids_of_any_kind_leave_the_keys() {
    for key in ["7", "p7", "ad_7", "9f3a-77b1-c2", "oak-stool", "/piece/x", "Zx81Qa9", "hxKqLmZpQa"] {
        assert_eq!(state(&format!("{{all:{{'{key}':{{n:1}}}}}}")), format!("{{all:{{n:1,id:{key}}}}}"));
    }
    assert_eq!(state("{all:{elm:{slug:'elm'},ash:{slug:'ash'}}}"), "{all:[{slug:elm},{slug:ash}]}");
    assert_eq!(state("{busy:false,812:{id:812},97:{id:97}}"), "{busy:false,items:[{id:812},{id:97}]}");
}

#[test]
fn names_of_fields_stay() {
    for literal in ["{width:{n:1,unit:2},height:{n:1,unit:2},depth:{n:1,unit:2}}", "{team1:{n:1},team2:{n:2}}"] {
        assert_eq!(state(literal), literal);
    }
}

#[test]
fn the_pages_own_entity_is_found_by_its_heading_or_its_address() {
    assert_eq!(state("{1:{id:1,t:'Elm'},2:{id:2,t:'Oak Stool'}}"), "{id:2,t:Oak Stool,others:[{id:1,t:Elm}]}");
    assert_eq!(state("{1:{id:1},4107:{id:4107}}"), "{id:4107,others:[{id:1}]}");
}

#[test]
fn a_state_may_be_a_text() {
    for literal in ["'eyJhIjoxfQ=='", "'%7B%22a%22%3A1%7D'", r#"'{"a":1}'"#, "(function(b){return {a:b}}(1))"] {
        assert_eq!(state(literal), "{a:1}");
    }
}

#[test]
fn plumbing_goes_and_data_of_the_same_name_stays() {
    assert_eq!(state("{config:{a:1},messages:{cart:{add:'Add'}},build_id:2,n:3}"), "{n:3}");
    assert_eq!(state("{id:1,config:'V8',messages:[{by:'Ann'}]}"), "{id:1,config:V8,messages:[{by:Ann}]}");
}

#[test]
fn records_that_all_refer_to_each_other_give_a_small_tree() {
    let all = Vec::from_iter((0..300).map(|n| format!("{{__ref:'P:{n}'}}"))).join(",");
    let records = Vec::from_iter((0..300).map(|n| format!("'P:{n}':{{n:{n},like:[{all}]}}"))).join(",");
    let tree = state(&format!("{{ROOT_QUERY:{{all:[{all}]}},{records}}}"));
    assert!(tree.starts_with("{all:[{n:0") && tree.len() < 1 << 20, "{}", tree.len());
}

#[test]
fn a_state_past_the_bounds_is_refused() {
    let doubling = Vec::from_iter((1..30).map(|n| format!("[{n},{n}]"))).join(",").replacen("[1,1]", "{\"a\":1}", 1);
    assert_eq!(try_decode(&[(&format!("[{doubling},1]"), "__NUXT_DATA__")]), Err(Skip::StateTooLarge));
    assert_eq!(try_decode(&[(&"[".repeat(100_000), "__NEXT_DATA__")]), Err(Skip::StateTooLarge));
}

#[test]
fn one_long_key_in_many_objects_is_refused() {
    let (key, objects) = ("k".repeat(1 << 20), vec![r#"{"_1":2}"#; 2000].join(","));
    let stream = format!(r#"__reactRouterContext.s.enqueue('[0,"{key}",[],{objects}]')"#);
    assert_eq!(try_decode(&[(&stream, "")]), Err(Skip::StateTooLarge));
}

#[test]
fn another_librarys_script_may_have_an_id_like_angulars() {
    assert_eq!(decode(r#"{"ROOT_QUERY":{"p":{"__ref":"P:1"}},"P:1":{"n":1}}"#, "apollo-state"), "{p:{n:1}}");
    assert_eq!(decode(r#"{"i18n":{"add":"Add"},"cart_items":[1]}"#, "initial-state"), "{cart_items:[1]}");
}

#[test]
fn no_damage_to_a_state_makes_its_decoder_fail() {
    let samples = [
        (
            r#"self.__next_f.push([1,"1:T2,é0:[\"$\",\"$L2\",null,{\"a\":\"$0:props:a\",\"b\":\"$Q0\",\"c\":\"$1\"}]\n"])"#,
            "",
        ),
        (r#"[["Ref",1],{"data":2},{"é-1":3,"b":0},["Map",4,2],"\u00e9"]"#, "__NUXT_DATA__"),
        (
            "window.__NUXT__=(function(a,b){a[0]=a;b.set('é',-.5e-3);return {data:[{a,b}],state:{$sé:a}}}([],new Map))",
            "",
        ),
        (r#"__reactRouterContext.s.enqueue('[{"_1":2},"loaderData",{"_1":3},["P",3]]\nP3:[["Z",2]]\n')"#, ""),
        ("__sveltekit_1={};f(()=>{k.start(a,{data:[{data:{a:s.defer(1)}}]})});s.resolve(1,(a)=>[new Date(1)])", ""),
        (r#"{&q;G./é/1?a&q;:{&q;b&q;:{&q;12&q;:{&q;é&q;:[]}},&q;s&q;:200}}"#, "ng-state"),
    ];
    for (code, id) in samples {
        for (at, c) in code.char_indices() {
            let (before, after) = (&code[..at], &code[at + c.len_utf8()..]);
            for damage in ["", "(", ")", "[", "]", "{", "}", "'", "\"", "\\", ",", ";", "=", "0", "é"] {
                assert!(try_decode(&[(&[before, damage, after].concat(), id), (before, id)]).is_ok());
            }
        }
    }
}
