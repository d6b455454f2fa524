//! True certificates with one thing changed, all of which the kernel must reject.

use murphy::certify::Draft;
use murphy::theory::{self, Bounds, Options, Theory};
use murphy_checker::{Error, Limits, verify};
use murphy_formats::container::{Container, SectionKind};
use murphy_formats::manifest::{Answer, Manifest, Question};
use murphy_formats::theory::TheoryQuestion;
use murphy_formats::varint::Reader;

use super::{corpus, fenced};

/// The certificates about one property, or about the axioms if that is empty.
fn drafts(source: &str, dropped: &[&str], property: &str, max_points: Option<u32>) -> Vec<Draft> {
    let mut loaded = Theory::parse(source).unwrap();
    dropped.iter().for_each(|label| loaded.drop_axiom(label).unwrap());
    let (mut options, mut bounds) = (Options::default(), Bounds::default());
    options.properties = Some(property.split_whitespace().map(String::from).collect());
    (bounds.max_points, bounds.max_stages) = (max_points.unwrap_or(1), 1);
    let report = if max_points.is_some() {
        theory::search(&loaded, &bounds, &options)
    } else {
        theory::check(&loaded, &options)
    };
    let draft = |(_, bytes): (&str, &[u8])| {
        let Container { manifest: Manifest::Certificate(claim), sections } =
            Container::parse(bytes).unwrap()
        else {
            panic!()
        };
        let sections = sections.into_iter().map(|(kind, bytes)| (kind, bytes.into())).collect();
        Draft { question: claim.question, answer: claim.answer, sections }
    };
    report.unwrap().certificates().map(draft).collect()
}

fn holds(max_points: Option<u32>) -> Draft {
    drafts(&corpus("voting"), &[], "Agreement", max_points).remove(0)
}

/// A countermodel in the third frame, and the proof that the first two have none.
fn least() -> [Draft; 2] {
    let pair: [Draft; 2] =
        drafts(&corpus("voting"), &["Correct"], "Agreement", Some(3)).try_into().unwrap();
    assert_eq!(
        [pair[0].answer, pair[1].answer],
        [Answer::Countermodel(2), Answer::NoEarlierFrame(2)]
    );
    pair
}

fn inconsistent(max_points: Option<u32>) -> Draft {
    let source = corpus("voting") + &fenced("axiom Split: ∃Q◇T(observe) ∧ ∃Q◇F(observe)");
    drafts(&source, &[], "", max_points).remove(0)
}

fn every_kind() -> Vec<Draft> {
    let declared = drafts(&corpus("voting"), &["Correct"], "Agreement", None);
    let consistent =
        [None, Some(2)].map(|points| drafts(&corpus("voting"), &[], "", points).remove(0));
    [
        vec![holds(None), holds(Some(2)), inconsistent(None), inconsistent(Some(2))],
        least().into(),
        declared,
        consistent.into(),
    ]
    .concat()
}

fn question(draft: &mut Draft) -> &mut TheoryQuestion {
    let Question::Theory(question) = &mut draft.question else { panic!() };
    question
}

#[track_caller]
fn rejected(genuine: &Draft, because: &str, forge: impl FnOnce(&mut Draft)) {
    verify(&genuine.to_bytes(), &Limits::default()).unwrap();
    let mut forged = genuine.clone();
    forge(&mut forged);
    match verify(&forged.to_bytes(), &Limits::default()) {
        Err(Error::Rejected(reason)) => {
            assert!(reason.contains(because) && !reason.contains("a bug"), "{reason}")
        }
        other => panic!("{:?} gave {other:?}", forged.answer),
    }
}

/// Changes the list of refuted frames, each with its proof.
fn edit_frames(draft: &mut Draft, edit: impl FnOnce(&mut Vec<(Vec<u8>, Vec<u8>)>)) {
    let first = draft.sections.iter().position(|(kind, _)| *kind == SectionKind::Lrat).unwrap();
    let (proofs, listed) =
        (draft.sections.split_off(first), std::mem::take(&mut draft.sections[0].1));
    let (mut reader, mut entries) = (Reader(&listed), Vec::new());
    for (_, proof) in proofs {
        let length = u64::from(reader.0[0]) + 2;
        entries.push((reader.take(length).unwrap().to_vec(), proof));
    }
    edit(&mut entries);
    for (entry, proof) in entries {
        draft.sections[0].1.extend(entry);
        draft.sections.push((SectionKind::Lrat, proof));
    }
}

#[test]
fn no_frame_may_be_left_out_repeated_or_moved() {
    for genuine in [holds(Some(2)), inconsistent(Some(2))] {
        for at in 0..8 {
            let because = format!("frame {at} is missing");
            rejected(&genuine, &because, |draft| {
                edit_frames(draft, |frames| drop(frames.remove(at)))
            });
            rejected(&genuine, &because, |draft| {
                edit_frames(draft, |frames| frames[at] = frames[(at + 1) % 8].clone())
            });
            rejected(&genuine, "frames", |draft| {
                edit_frames(draft, |frames| frames.push(frames[at].clone()))
            });
        }
        rejected(&genuine, "frame 2 is missing", |draft| {
            edit_frames(draft, |frames| frames.swap(2, 3))
        });
    }
    rejected(&least()[1], "frame 1 is missing", |draft| {
        edit_frames(draft, |frames| frames.truncate(1))
    });
}

#[test]
fn a_class_cannot_be_changed() {
    let genuine = holds(Some(2));
    rejected(&genuine, "is missing", |draft| question(draft).class.as_mut().unwrap().points = 3);
    rejected(&genuine, "is missing", |draft| {
        question(draft).class.as_mut().unwrap().values = u32::MAX
    });
    rejected(&genuine, "is missing", |draft| question(draft).class.as_mut().unwrap().stages = 2);
    rejected(&genuine, "is missing", |draft| question(draft).class = None);
    let empty = |draft: &mut Draft| draft.sections = vec![(SectionKind::Frames, Vec::new())];
    for field in 0..4 {
        rejected(&inconsistent(Some(2)), "bound", |draft| {
            let class = question(draft).class.as_mut().unwrap();
            *[&mut class.points, &mut class.values, &mut class.stages, &mut class.quorums][field] =
                0;
            empty(draft);
        });
    }
    rejected(&inconsistent(None), "must declare", |draft| {
        question(draft).source = corpus("choices")
    });
}

#[test]
fn a_position_cannot_be_changed() {
    let [countermodel, none_earlier] = least();
    for position in [0, 1, 3, 100, u64::MAX] {
        rejected(&countermodel, "does not fit", |draft| {
            draft.answer = Answer::Countermodel(position)
        });
        rejected(&none_earlier, "", |draft| draft.answer = Answer::NoEarlierFrame(position));
    }
    for position in [0, 1, 3] {
        rejected(&countermodel, "", |draft| {
            (draft.answer, draft.sections[1].1[0]) =
                (Answer::Countermodel(position.into()), position);
        });
    }
    // Neither may a model hide beyond the last frame, where nothing would evaluate it.
    for genuine in [holds(None), holds(Some(2)), drafts(&corpus("voting"), &[], "", None).remove(0)]
    {
        rejected(&genuine, "beyond", |draft| draft.sections[1].1[0] = 8);
    }
}

#[test]
fn minimality_needs_both_certificates() {
    let is_minimal = |certificates: &[Draft]| {
        let package =
            murphy::certify::Bundle { certificates: certificates.into(), reports: Vec::new() }
                .into_package();
        verify(&package, &Limits::default()).unwrap().iter().any(|verdict| verdict.is_minimal())
    };
    let [countermodel, none_earlier] = least();
    let mut shorter = none_earlier.clone();
    shorter.answer = Answer::NoEarlierFrame(1);
    edit_frames(&mut shorter, |frames| frames.truncate(1));
    let other_class = drafts(&corpus("voting"), &["Correct"], "Agreement", Some(2)).remove(1);
    assert!(is_minimal(&[countermodel.clone(), none_earlier]));
    assert!(!is_minimal(&[countermodel, shorter, other_class]));
}

#[test]
fn a_valuation_must_be_what_it_is_said_to_be() {
    let [countermodel, _] = least();
    let fill = |truth: u8| move |draft: &mut Draft| draft.sections[1].1[1..].fill(truth);
    rejected(&countermodel, "no countermodel", fill(2));
    rejected(&holds(None), "axiom Correct is not valid", fill(1));
    let mut with_a_valuation = every_kind();
    with_a_valuation.retain(|draft| draft.sections[1].0 == SectionKind::Valuation);
    assert_eq!(with_a_valuation.len(), 6);
    for genuine in &with_a_valuation {
        rejected(genuine, "no truth value", fill(3));
        rejected(genuine, "cells", |draft| draft.sections[1].1.push(0));
        rejected(genuine, "cells", |draft| assert!(draft.sections[1].1.pop().is_some()));
        rejected(genuine, "padded", |draft| {
            draft.sections[1].1[0] |= 0x80;
            draft.sections[1].1.insert(1, 0);
        });
        rejected(genuine, "is not valid", |draft| {
            // Everyone votes for, and observes against.
            let cells = &mut draft.sections[1].1[1..];
            let half = cells.len() / 2;
            cells.fill(0);
            cells[..half].fill(2);
        });
    }
}

#[test]
fn inconsistent_axioms_prove_no_property() {
    rejected(&inconsistent(None), "does not fit", |draft| {
        (draft.answer, question(draft).property) = (Answer::Holds, Some("Agreement".into()));
    });
    rejected(&inconsistent(None), "axiom Split is not valid", |draft| {
        (draft.answer, question(draft).property) = (Answer::Holds, Some("Agreement".into()));
        draft.sections.insert(1, holds(None).sections[1].clone());
    });
    // Nor does a property's refutation show that they are inconsistent.
    for flag in [0, 1] {
        rejected(&holds(None), "frame 0", |draft| {
            (draft.answer, question(draft).property) = (Answer::Inconsistent, None);
            draft.sections.remove(1);
            *draft.sections[0].1.last_mut().unwrap() = flag;
        });
    }
}

#[test]
fn a_refutation_serves_only_its_own_clauses() {
    let genuine = holds(Some(3));
    let other = drafts(&corpus("voting"), &[], "UnanimousTrueDelivery", None).remove(0);
    rejected(&holds(None), "frame 0:", |draft| draft.sections[2] = other.sections[2].clone());
    rejected(&holds(None), "frame 0:", |draft| {
        question(draft).property = Some("UnanimousTrueDelivery".into())
    });
    rejected(&genuine, "frame 3:", |draft| {
        edit_frames(draft, |frames| frames[3].1 = frames[2].1.clone())
    });
    rejected(&genuine, "frame 3:", |draft| {
        edit_frames(draft, |frames| frames[3].1 = frames[4].1.clone())
    });
    rejected(&genuine, "frame 3:", |draft| edit_frames(draft, |frames| frames[3].1.clear()));
    rejected(&genuine, "frame 3:", |draft| {
        edit_frames(draft, |frames| *frames[3].0.last_mut().unwrap() = 0)
    });
    rejected(&genuine, "which clauses", |draft| {
        edit_frames(draft, |frames| *frames[3].0.last_mut().unwrap() = 2)
    });
}

#[test]
fn the_theory_cannot_be_changed() {
    let replace = |label: &str, formula: &str| vec![(label.to_owned(), formula.to_owned())];
    for genuine in [holds(None), holds(Some(2))] {
        let edit = |old: &'static str, new: &'static str| {
            move |draft: &mut Draft| {
                question(draft).source = question(draft).source.replace(old, new)
            }
        };
        rejected(&genuine, "frame", edit("∃Q□TF(vote)", "∃Q◇TF(vote)"));
        rejected(&genuine, "frame", edit("Agreement: ¬", "Agreement: "));
        rejected(&genuine, "carriage return", edit("\n", "\r\n"));
        rejected(&genuine, "frame", |draft| question(draft).dropped = vec!["Correct".into()]);
        rejected(&genuine, "frame", |draft| question(draft).replaced = replace("Correct", "t"));
        rejected(&genuine, "no such property", |draft| {
            question(draft).property = Some("Correct".into())
        });
    }
    rejected(&holds(None), "frame 0 is missing", |draft| {
        question(draft).source = corpus("voting").replace("{alice,bob,carol} ", "{alice} ")
    });
    let [countermodel, _] = least();
    rejected(&countermodel, "axiom Correct is not valid", |draft| question(draft).dropped.clear());
    rejected(&countermodel, "axiom Intersection is not valid", |draft| {
        question(draft).replaced = replace("Intersection", "f")
    });
    rejected(&countermodel, "no axiom", |draft| question(draft).dropped.push("Missing".into()));
    rejected(&countermodel, "no axiom", |draft| question(draft).replaced = replace("Correct", "t"));
    rejected(&countermodel, "out of order", |draft| question(draft).dropped.push("Correct".into()));
    rejected(&countermodel, "out of order", |draft| {
        question(draft).dropped.insert(0, "Intersection".into())
    });
    rejected(&countermodel, "out of order", |draft| {
        question(draft).replaced = [replace("Observe!", "t"), replace("Observe!", "t")].concat()
    });
    rejected(&countermodel, "replacement of", |draft| {
        question(draft).replaced = replace("Observe!", "t\naxiom X: t")
    });
    rejected(&countermodel, "bidirectional", |draft| {
        question(draft).replaced = replace("Observe!", "t # \u{202e}")
    });
}

#[test]
fn evidence_fits_one_answer_and_has_nothing_to_spare() {
    use Answer::*;
    for genuine in every_kind() {
        let answers = [
            Holds,
            Inconsistent,
            Consistent,
            Countermodel(0),
            NoEarlierFrame(0),
            NoEarlierFrame(1),
            Safe,
            Unsatisfiable,
        ];
        for answer in answers.into_iter().filter(|&answer| answer != genuine.answer) {
            rejected(&genuine, "", |draft| draft.answer = answer);
        }
        for at in 0..genuine.sections.len() {
            rejected(&genuine, "", |draft| drop(draft.sections.remove(at)));
            rejected(&genuine, "", |draft| draft.sections.push(draft.sections[at].clone()));
            rejected(&genuine, "", |draft| draft.sections[at].0 = SectionKind::Assignment);
            rejected(&genuine, "", |draft| draft.sections[at].1.push(0));
        }
        for at in 0..genuine.sections[0].1.len() {
            // The last byte of an entry may choose the clauses, and both kinds may be refutable.
            rejected(&genuine, "", |draft| draft.sections[0].1[at] ^= 2);
        }
        rejected(&genuine, "frame 0 is missing", |draft| {
            draft.sections[0].1[0] |= 0x80;
            draft.sections[0].1.insert(1, 0);
        });
    }
}

#[test]
fn a_small_certificate_cannot_ask_for_much_work() {
    let frame = "points a\nvalues u v\nquorums {a}\n";
    let quantifiers: String = (0..60).map(|level| format!("∀x{level}. ")).collect();
    let mut limits = Limits::default();
    limits.work = 1_000_000;
    for code in
        ["stages 1\npredicate P/4000000000".into(), format!("stages 1\naxiom A: {quantifiers}t")]
    {
        let mut draft = drafts(&fenced(&format!("{frame}stages 1")), &[], "", None).remove(0);
        question(&mut draft).source = fenced(&format!("{frame}{code}"));
        assert!(matches!(verify(&draft.to_bytes(), &limits), Err(Error::Limit(_))), "{code}");
    }
}

#[test]
fn obligations_and_countermodels_can_be_taken_out() {
    let limits = Limits::default();
    for mut draft in every_kind() {
        let question = question(&mut draft).clone();
        let sections: Vec<_> =
            draft.sections.iter().map(|(kind, bytes)| (*kind, &bytes[..])).collect();
        let obligations = theory::obligations(&question, draft.answer, &sections, &limits).unwrap();
        assert_eq!(
            obligations.len(),
            sections.iter().filter(|(kind, _)| *kind == SectionKind::Lrat).count()
        );
        for (clauses, proof) in obligations {
            murphy_checker::rules::lrat::refute(&clauses, &proof, &limits).unwrap();
        }
        let shown = theory::countermodel(&question, draft.answer, &sections, &limits)
            .map(|found| found.to_string());
        let is_countermodel = matches!(draft.answer, Answer::Countermodel(_));
        assert_eq!(
            shown.is_ok_and(|text| text.contains("Agreement is f at stage 0")),
            is_countermodel
        );
    }
}
