use super::{Expr, Form, Item, LITERAL_LIMIT, NESTING_LIMIT, parse, parse_expression};

/// The tree of an expression, with a pair of parentheses around every operation.
fn shape(expression: &Expr) -> String {
    let all = |parts: &[Expr]| parts.iter().map(shape).collect::<Vec<_>>().join(" ");
    let optional = |part: &Option<Expr>| part.as_ref().map_or("_".into(), shape);
    match &*expression.form {
        Form::Int(number) => number.to_string(),
        Form::Name(name) => name.clone(),
        Form::Not(inner) => format!("(Not {})", shape(inner)),
        Form::Negate(inner) => format!("(Negate {})", shape(inner)),
        Form::Binary(operator, a, b) => format!("({operator:?} {} {})", shape(a), shape(b)),
        Form::Is(subject, _) => format!("(Is {})", shape(subject)),
        Form::Field(owner, name) => format!("(Field {} {})", shape(owner), name.text),
        Form::Index { collection: owner, key: index } => {
            format!("(Index {} {})", shape(owner), shape(index))
        }
        Form::Slice { sequence: of, from: a, to: b } => {
            format!("(Slice {} {} {})", shape(of), optional(a), optional(b))
        }
        Form::Tuple(parts) => format!("(Tuple {})", all(parts)),
        Form::List(parts) => format!("(List {})", all(parts)),
        Form::Call(name, parts) => format!("({} {})", name.text, all(parts)),
        Form::Block { statements, value: last } => {
            format!("{{{}; {}}}", all(statements), optional(last))
        }
        Form::Generator { item, loops: clauses, filter } => {
            format!("(Generator {} {} {})", shape(item), clauses.len(), optional(filter))
        }
        Form::Match { arms, .. } => {
            format!("(Match {})", all(&arms.iter().map(|arm| arm.body.clone()).collect::<Vec<_>>()))
        }
        other => format!("{other:?}").split(['(', ' ']).next().unwrap().into(),
    }
}

fn error(items: &str) -> String {
    let source = format!("protocol \"p\";\n{items}");
    parse(&source).unwrap_err().locate(&source)
}

#[test]
fn expressions_group_as_the_manual_says() {
    for (text, tree) in [
        ("a ==> b ==> c || d && e", "(Implies a (Implies b (Or c (And d e))))"),
        ("a - b - c * -d % 2", "(Subtract (Subtract a b) (Remainder (Multiply c (Negate d)) 2))"),
        ("x in 0..N + 1", "(In x (Range 0 (Add N 1)))"),
        ("a | b & c - d", "(Union a (Intersection b (Subtract c d)))"),
        ("!a.0.1 is None && b", "(And (Is (Not (Field (Field a 0) 1))) b)"),
        ("a.0..=0xff_FF", "(RangeInclusive (Field a 0) 65535)"),
        ("a[..j][i..][i + 1..j]", "(Slice (Slice (Slice a _ j) i _) (Add i 1) j)"),
        ("m[i < j || k]", "(Index m (Or (Less i j) k))"),
        ("((a), (b,), [c, d,],)", "(Tuple a (Tuple b) (List c d))"),
        ("all(a for a in b for c in d if e,)", "(all (Generator a 2 e))"),
        ("[if a { b } else { c } for a in d if e]", "(List (Generator If 1 e))"),
        ("node + step + timer", "(Add (Add node step) timer)"),
        ("{ if a { b; } -1 }", "{If; (Negate 1)}"),
        ("{ for a in b { } (c, d) }", "{For; (Tuple c d)}"),
        ("{ if a { b } else { c } + 1 }", "{; (Add If 1)}"),
        ("{ ; a = b;; return }", "{Assign; Return}"),
        (
            r#"match a { 0 => b = 1, -1 => { } (c, _) if c => assert c, _ => assert d, "e", _ => f(); }"#,
            "(Match Assign {; _} Assert Assert {(f ); _})",
        ),
    ] {
        assert_eq!(shape(&parse_expression(text).expect(text)), tree);
    }
}

#[test]
fn a_type_that_begins_like_another_may_be_a_range() {
    for (text, kind) in [
        ("N", "Named"),
        ("(N)", "Named"),
        ("N..M", "Range"),
        ("N - 1..=M", "Range"),
        ("f(1)..2", "Range"),
        ("R.len()..9", "Range"),
        ("-1..1", "Range"),
        ("(N + 1) * 2..M", "Range"),
        ("(0..N)", "Range"),
        ("(0..N, (M)..9,)", "Tuple"),
        ("[0..N; N + 1]", "Array"),
        ("Seq<Set<Int<8>>>", "Seq"),
        ("Seq<0..=N, N + 1,>", "Seq"),
        ("Map<N, Option<N>, 2 * N>", "Map"),
        ("Set", "Named"),
    ] {
        let file = parse(&format!("strands \"s\"; shared x: {text}= 0;")).expect(text);
        let Item::Shared { field, .. } = &file.items[0] else { panic!("{text}") };
        let type_ = &field.declared;
        assert!(format!("{type_:?}").starts_with(kind), "{text}: {type_:?}");
    }
}

#[test]
fn an_error_says_where_what_was_expected_and_what_was_found() {
    for (items, message) in [
        ("const A = 1", "2:12: expected `;`, found nothing more"),
        ("const A = (1 2);", "2:14: expected `,` or `)`, found `2`"),
        ("const A = [1,, 2];", "2:14: expected an expression, found `,`"),
        ("const A = 12ab;", "2:11: expected an integer, found `12ab`"),
        ("const A = 0x;", "2:11: expected an integer, found `0x`"),
        ("const A = a < b < c;", "2:17: comparisons and ranges do not chain"),
        ("const A = a is None + 1;", "2:21: comparisons and ranges do not chain"),
        ("const A = a.01;", "2:13: expected a name"),
        ("const A = f(a, b for b in c);", "2:18: expected `,` or `)`, found `for`"),
        ("const in = 1;", "2:7: expected a name that is not reserved, found `in`"),
        ("const é = 1;", "2:7: unexpected character 'é'"),
        ("type T = 3;", "2:11: expected one of `..`, `..=`, found `;`"),
        ("type T = Vec<int>;", "2:10: expected one of `Int`,"),
        ("fn f() { assert a, \"b; }", "2:20: this string does not end on its line"),
        ("fn f() { let a = 1 }", "2:20: expected `;`, found `}`"),
        ("fn f() { match a { 0 => 1 1 => 2 } }", "2:27: expected `,` or `}`"),
        ("shared x: int = 0;", "2:1: expected one of `const`,"),
        ("node N { step s { } }", "2:10: expected one of `stable`,"),
        ("node N { on start() { } }", "2:18: expected `{`, found `(`"),
        ("monitor M { stable x: int = 0; }", "2:13: expected one of `ghost`, `on`, `fn`, `}`"),
        ("monitor M { on start { } }", "2:16: expected a message"),
        ("monitor M[2] { }", "2:10: expected `{`"),
        ("node N repeat 2 { }", "2:8: expected `{`"),
        ("// \u{202e}", "2:4: a bidirectional control"),
    ] {
        assert!(error(items).starts_with(message), "{items}: {}", error(items));
    }
    assert!(parse("strands \"s\"; node N { }").is_err());
    assert!(parse("strands \"s\"; strand S { fn f() { } }").is_err());
    assert!(parse_expression("1 2").is_err());
}

#[test]
fn nesting_chains_and_literals_are_limited() {
    let shapes: [fn(usize) -> String; 9] = [
        |n| format!("const A = {}1{};", "(".repeat(n), ")".repeat(n)),
        |n| format!("const A = {}1;", "-".repeat(n)),
        |n| format!("const A = 1{};", " + 1".repeat(n)),
        |n| format!("const A = a{};", " ==> a".repeat(n)),
        |n| format!("const A = a{};", ".b".repeat(n)),
        |n| format!("const A = {}{{ }};", "if a { } else ".repeat(n)),
        |n| format!("const A = [a{}];", " for a in b".repeat(n)),
        |n| format!("type T = {}int{};", "Seq<".repeat(n), ">".repeat(n)),
        |n| format!("const A = a is {}_{};", "Some(".repeat(n), ")".repeat(n)),
    ];
    for shape in shapes {
        parse(&format!("protocol \"p\"; {}", shape(NESTING_LIMIT - 8))).unwrap();
        assert!(error(&shape(20_000)).contains("limit of 256 nested"), "{}", shape(2));
    }
    // No one chain here is long, but each is the first operand of the next.
    let stacked =
        (0..20).fold("1".to_owned(), |inner, _| format!("({inner}{})", " + 1".repeat(20)));
    assert!(error(&format!("const A = {stacked};")).contains("limit of 256 nested"));
    // Width is no depth.
    parse_expression(&format!("[{}]", "1 + 1, ".repeat(5_000))).unwrap();
    parse_expression(&"9".repeat(LITERAL_LIMIT)).unwrap();
    assert!(parse_expression(&"9".repeat(LITERAL_LIMIT + 1)).unwrap_err().is_limit);
    assert!(parse_expression(&"-".repeat(NESTING_LIMIT + 1)).unwrap_err().is_limit);
    assert!(!parse_expression("-").unwrap_err().is_limit);
}
