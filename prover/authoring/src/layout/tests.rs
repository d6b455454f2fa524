use super::*;

/// Every form, laid out badly.
const MESSY: &str = r#"

protocol   "a // b"  ;


const N:0..=0x10=( 1_0+2 )*-3;type T=((Map<(0..N,),Seq<[Int<8>;N],(N)>,>));
enum E{A,B(int,(N)..9,),}
struct Empty{ }
message M();
reliable node R[N]{stable s:Set<int>=set();idle timer T(a:int){;}
on M(){match (a,){(E::B(-1,_),)if a=>{} (Some(x),)=>send M to x;_=>assert a,"b",
(None,)=>let a=1,-1=>({}),true=>if a{}else if let b=c{b}else{};}
for (a,b) in [x for x in c[..1][1..][1..2] if x is None,]{arm T(1)after 2;cancel T(1);;emit M;crashpoint}
let a:T=[S(a:1,b:E::A,);2];a.0.1+=a.f(1,)-(b-c);assume!a==>b==>c;return}
action A(a in b,c in d)when(a){}}
fn f(a:int,)->int{return(1);}
bounds{time:1,drops:unlimited,}network fifo;"#;

#[test]
fn the_layout_is_as_documented() {
    let expected = r#"protocol "a // b";

const N: 0..=0x10 = (1_0 + 2) * -3;
type T = ((Map<(0..N,), Seq<[Int<8>; N], (N)>>));
enum E { A, B(int, (N)..9) }
struct Empty {}
message M();
reliable node R[N] {
    stable s: Set<int> = set();
    idle timer T(a: int) {}
    on M() {
        match (a,) {
            (E::B(-1, _),) if a => {}
            (Some(x),) => send M to x;
            _ => assert a, "b",
            (None,) => let a = 1,
            -1 => ({}),
            true => if a {} else if let b = c { b } else {};
        }
        for (a, b) in [x for x in c[..1][1..][1..2] if x is None] {
            arm T(1) after 2;
            cancel T(1);
            emit M;
            crashpoint
        }
        let a: T = [S(a: 1, b: E::A); 2];
        a.0.1 += a.f(1) - (b - c);
        assume !a ==> b ==> c;
        return
    }
    action A(a in b, c in d) when (a) {}
}
fn f(a: int) -> int { return (1); }
bounds { time: 1, drops: unlimited }
network fifo;
"#;
    assert_eq!(format(MESSY).unwrap(), expected);
    assert_eq!(format(expected).unwrap(), expected);
}

#[test]
fn a_library_is_laid_out_without_the_files_that_it_uses() {
    let messy = "library  \"l\" ;use\"a.mph\" ;fn f < A ,B, > (to:A){send M to  to;}";
    let expected = "library \"l\";\nuse \"a.mph\";\nfn f<A, B>(to: A) { send M to to; }\n";
    assert_eq!(format(messy).unwrap(), expected);
}

#[test]
fn comments_and_groups_stay_where_they_are() {
    let source = r#"// Heading.

// More.
strands "s"; // Beside.

const A = [
    1, // One.

    // Two.
    2,
];
const B = f(1, 2); // This comment runs well past the right margin, yet the call before it stays on its line.

strand S { // Opening.
    step a {
        // Nothing.
    }

    step b {
        x = 1;

        // Last.
    }
}

// The end.
"#;
    assert_eq!(format(source).unwrap(), source);
}

#[test]
fn a_comment_or_a_line_break_can_stand_in_any_gap() {
    let rarer = ["\n\n// a\n\n// b\n\n", "\n", "\n\n\n"].into_iter().cycle();
    for (token, rare) in mph::tokens(MESSY).unwrap().into_iter().zip(rarer) {
        for extra in [" // é, ; \"\n", rare] {
            let source = format!("{}{extra}{}", &MESSY[..token.at], &MESSY[token.at..]);
            let once = format(&source).unwrap_or_else(|error| panic!("{error:?}\n{source}"));
            assert_eq!(format(&once).unwrap(), once, "{source}");
        }
    }
}

#[test]
fn a_long_name_can_stand_anywhere() {
    for token in mph::tokens(MESSY).unwrap().iter().filter(|token| "abcxN".contains(token.text)) {
        for length in [50, 70, 85, 120].into_iter().filter(|_| token.text.len() == 1) {
            let source =
                format!("{}{}{}", &MESSY[..token.at], "z".repeat(length), &MESSY[token.at..]);
            let once = format(&source).unwrap();
            assert_eq!(format(&once).unwrap(), once, "{source}");
        }
    }
}

#[test]
fn the_safeguard_tells_any_two_meanings_apart() {
    let of = |rest: &str| format!("{:?}", meaning(&format!("protocol \"p\"; {rest}")).unwrap());
    let original = of("fn f() { assert (1, 2) == a, \"x at: 1\"; } // c");
    assert_eq!(of("\n fn f( ) {assert (1,2,) == (a), \"x at: 1\";}\n// c "), original);
    for other in [
        "fn f() { assert (1, 3) == a, \"x at: 1\"; } // c",
        "fn f() { assert (1, 2) == a, \"x at: 2\"; } // c",
        "fn f() { assert (1, 2) == a, \"x at: 1\" } // c",
        "fn f() { assert (1, 2) == a, \"x at: 1\"; }",
    ] {
        assert_ne!(of(other), original);
    }
}
