//! What a role may say about its steps, through the two programs: `ensure`, a start that chooses,
//! a handler's guard and `on crash`. The random models compare every engine on them.

mod crashes;
mod ensures;
mod guards;
mod starts;

use crate::support::Sandbox;

/// A sandbox whose `m.mph` is a protocol with these items.
fn with_model(items: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m.mph", format!("protocol \"m\";\n{items}\n"));
    sandbox
}

/// Asserts that the type checker and the checker's loader both refuse a role with these members.
#[track_caller]
fn assert_refused(members: &str, by_types: &str, by_loader: &str) {
    let items = format!("message M; node A {{ stable x: int = 0; timer T {{}} {members} }}");
    let sandbox = with_model(&items);
    sandbox.run("murphy list m.mph").exits(2).says(by_types);
    let subject =
        murphy_formats::manifest::Subject { source: sandbox.read("m.mph"), ..Default::default() };
    let loaded = murphy_checker::semantics::mph::Model::load(&subject, &Default::default());
    let error = loaded.err().expect("the loader refuses it").to_string();
    assert!(error.contains(by_loader), "{members}: {error}");
}

#[test]
fn the_formatter_lays_them_out() {
    let sandbox = with_model(
        "message M(n:int);node A{stable x:int=0;ensure Grows:x>=old(x);on M(n)when n>x{x=n;}\n\
         on crash{send M(x)to self;}}",
    );
    sandbox.run("murphy fmt m.mph").exits(0);
    let text: String = sandbox.read("m.mph");
    for line in ["ensure Grows: x >= old(x);", "on M(n) when n > x {", "on crash {"] {
        assert!(text.contains(line), "{text}");
    }
    sandbox.run("murphy fmt --check m.mph").exits(0);
}

#[test]
fn the_new_words_are_still_names() {
    let sandbox = with_model(
        "message crash; fn old(when: int) -> int { when + 1 }
         node A {
             stable ensure: int = 0;
             on start { send crash to self; }
             on crash { ensure = old(ensure); }
         }
         reachable Handled: A.ensure == 1;",
    );
    sandbox.run("murphy check m.mph").exits(0).says("Handled is reached in 1 event");
}
