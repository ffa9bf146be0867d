//! The little XML that we write for Twilio and Plivo.

use quick_xml::escape::escape;

pub(crate) const CONTENT_TYPE: &str = "text/xml; charset=utf-8";

/// Well-formed XML. It is made only here, so text is always escaped.
pub(crate) struct Xml(String);

pub(crate) fn text(text: &str) -> Xml {
    Xml(escape(text).into())
}

pub(crate) fn element(name: &'static str, attributes: &[(&'static str, &str)], children: &[Xml]) -> Xml {
    let attributes: String =
        attributes.iter().map(|(name, value)| format!(r#" {name}="{}""#, escape(*value))).collect();
    let inside: String = children.iter().map(|child| child.0.as_str()).collect();
    Xml(if inside.is_empty() {
        format!("<{name}{attributes}/>")
    } else {
        format!("<{name}{attributes}>{inside}</{name}>")
    })
}

/// A whole document, whose verbs the carrier runs in order.
pub(crate) fn response(verbs: &[Xml]) -> String {
    format!(r#"<?xml version="1.0" encoding="UTF-8"?>{}"#, element("Response", &[], verbs).0)
}
