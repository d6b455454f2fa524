//! Blocks of raw HTML, inside which a fence is no fence.

use nom::branch::alt;
use nom::bytes::complete::{is_not, tag, take_till, take_while};
use nom::character::complete::{alpha1, char, space0, space1};
use nom::combinator::{eof, opt, recognize};
use nom::multi::many0_count;
use nom::{IResult, Parser};

use super::container::is_blank;

/// The elements whose blocks may hold blank lines, and their end tags.
const VERBATIM: [&str; 4] = ["pre", "script", "style", "textarea"];
const VERBATIM_ENDS: &[&str] = &["</pre>", "</script>", "</style>", "</textarea>"];

/// The elements that begin a block whatever follows their names, even in a paragraph.
const BLOCK_ELEMENTS: &str = "address article aside base basefont blockquote body caption center \
    col colgroup dd details dialog dir div dl dt fieldset figcaption figure footer form frame \
    frameset h1 h2 h3 h4 h5 h6 head header hr html iframe legend li link main menu menuitem nav \
    noframes ol optgroup option p param search section summary table tbody td tfoot th thead \
    title tr track ul";

/// What ends a block of HTML.
#[derive(Clone, Copy)]
pub enum HtmlEnd {
    BlankLine,
    /// A line that holds one of these.
    Text(&'static [&'static str]),
}

impl HtmlEnd {
    /// The end of the block that begins with `text`, if one does.
    pub fn of_block_opened_by(text: &str, follows_paragraph: bool) -> Option<Self> {
        let inner: &str = &text.strip_prefix('<')?.to_ascii_lowercase();
        let declaration = inner.strip_prefix('!').unwrap_or_default();
        let element = inner.strip_prefix('/').unwrap_or(inner);
        if VERBATIM.contains(&inner.split([' ', '>']).next()?) {
            Some(Self::Text(VERBATIM_ENDS))
        } else if inner.starts_with("!--") {
            Some(Self::Text(&["-->"]))
        } else if inner.starts_with('?') {
            Some(Self::Text(&["?>"]))
        } else if text.starts_with("<![CDATA[") {
            Some(Self::Text(&["]]>"]))
        } else if declaration.starts_with(|first: char| first.is_ascii_alphabetic()) {
            Some(Self::Text(&[">"]))
        } else if is_block_element(element) || (!follows_paragraph && lone_tag(text).is_ok()) {
            Some(Self::BlankLine)
        } else {
            None
        }
    }

    pub fn is_on(self, text: &str) -> bool {
        match self {
            Self::BlankLine => is_blank(text),
            Self::Text(ends) => ends.iter().any(|end| text.to_ascii_lowercase().contains(end)),
        }
    }
}

fn is_block_element(text: &str) -> bool {
    BLOCK_ELEMENTS
        .split(' ')
        .filter_map(|name| text.strip_prefix(name))
        .any(|rest| rest.is_empty() || rest.starts_with([' ', '>']) || rest.starts_with("/>"))
}

/// A whole start tag or end tag, with nothing after it.
fn lone_tag(input: &str) -> IResult<&str, &str> {
    let name = || (alpha1, take_while(|c: char| c.is_ascii_alphanumeric() || c == '-'));
    let start = recognize((name(), many0_count(attribute), space0, opt(char('/'))));
    let end = recognize((char('/'), name(), space0));
    recognize((char('<'), alt((start, end)), char('>'), space0, eof)).parse(input)
}

fn attribute(input: &str) -> IResult<&str, &str> {
    let rest_of_name = take_while(|c: char| c.is_ascii_alphanumeric() || "_.:-".contains(c));
    let name = (alt((alpha1, tag("_"), tag(":"))), rest_of_name);
    let within =
        |quote: char| recognize((char(quote), take_till(move |c| c == quote), char(quote)));
    let value = alt((within('"'), within('\''), is_not(" \"'=<>`")));
    recognize((space1, name, opt((space0, char('='), space0, value)))).parse(input)
}

/// Whether a browser is inside a comment after this line of HTML. A comment can outlast its block,
/// and then it hides what Markdown renders.
pub fn ends_in_comment(text: &str, begins_in_comment: bool) -> bool {
    match text.rfind("<!--") {
        Some(at) => !text[at..].contains("-->"),
        None => begins_in_comment && !text.contains("-->"),
    }
}

/// Whether this line has the HTML into which a renderer turns a `muql` fence.
pub fn opens_code(text: &str) -> bool {
    text.contains("language-muql") || text.contains("lang=\"muql\"")
}
