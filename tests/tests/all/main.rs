//! The tests of both programs and of their libraries, with a module for each topic.
//!
//! They are one program because that builds in about half the time of many. A test that changes or
//! measures its whole process has a program of its own, beside this folder.

#[path = "../support/formulas.rs"]
mod formulas;
#[path = "../support/mod.rs"]
mod support;

mod archives;
mod authoring;
mod certificates;
mod charges;
mod circuits;
mod clausal;
mod conform;
mod container;
mod cookbook;
mod corpus;
mod covers;
mod editor;
mod engines;
mod files;
mod forgeries;
mod fuzz_inputs;
mod growth;
mod language;
mod layers;
mod library;
mod lists;
mod manual;
mod oracle;
mod portfolio;
mod progress;
mod replay;
mod reports;
mod sampling;
mod steps;
mod strand_library;
mod theories;
mod uses;
mod worked_example;
