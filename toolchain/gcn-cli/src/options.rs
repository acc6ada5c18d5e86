//! The values of options that several commands share.

use std::ffi::OsStr;

use clap::builder::{PossibleValue, TypedValueParser};
use gcn_isa::Target;
use gcn_object::{Format, TargetId};

/// The value of `--format`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Form {
    /// A code object.
    Object(Format),
    /// The code section alone.
    Raw,
}

/// The value of `--target`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Gpu {
    pub(crate) id: TargetId,
    /// The name, such as `fiji`, unless it was LLVM's. AMD's own formats tell such GPUs apart.
    pub(crate) alias: Option<&'static str>,
}

/// A parser that also tells the help and the shells which words it takes, among others.
#[derive(Clone)]
pub(crate) struct Words<T> {
    words: Vec<&'static str>,
    parse: fn(&str) -> Result<T, String>,
}

impl<T: Clone + Send + Sync + 'static> TypedValueParser for Words<T> {
    type Value = T;

    fn parse_ref(
        &self,
        command: &clap::Command,
        arg: Option<&clap::Arg>,
        value: &OsStr,
    ) -> Result<T, clap::Error> {
        self.parse.parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        Some(Box::new(self.words.iter().map(PossibleValue::new)))
    }
}

pub(crate) fn target() -> Words<Gpu> {
    Words {
        words: Target::ALL.iter().map(|target| target.name()).collect(),
        parse: |text| {
            let id = text.parse::<TargetId>().map_err(|error| error.to_string())?;
            let name = text.split([':', '+']).next().unwrap_or(text);
            let mut aliases = id.target.aliases().iter().copied();
            Ok(Gpu { id, alias: aliases.find(|alias| alias.eq_ignore_ascii_case(name)) })
        },
    }
}

pub(crate) fn format() -> Words<Form> {
    Words {
        words: ["hsa"].into_iter().chain(Format::ALL.iter().map(|format| format.name())).collect(),
        parse: |text| text.parse().map(Form::Object).map_err(|unknown| unknown.to_string()),
    }
}

/// A format, or `raw`.
pub(crate) fn form() -> Words<Form> {
    Words {
        words: [format().words, vec!["raw"]].concat(),
        parse: |text| match text.eq_ignore_ascii_case("raw") {
            true => Ok(Form::Raw),
            false => (format().parse)(text).map_err(|unknown| unknown + ", raw"),
        },
    }
}

pub(crate) fn rules() -> Words<gcn_check::Rules> {
    let rules = gcn_check::Rule::ALL.iter().map(|rule| rule.name());
    Words { words: rules.chain(["all"]).collect(), parse: gcn_asm::verify::rules_named }
}

pub(crate) fn switch() -> Words<bool> {
    Words {
        words: vec!["on", "off"],
        parse: |text| match &text.to_ascii_lowercase()[..] {
            "on" => Ok(true),
            "off" => Ok(false),
            _ => Err("expected on or off".to_owned()),
        },
    }
}

/// `NAME=VALUE`, or `NAME` for `NAME=1`.
pub(crate) fn define(text: &str) -> Result<(String, String), String> {
    let (name, value) = text.split_once('=').unwrap_or((text, "1"));
    let in_name = |c: char| c.is_ascii_alphanumeric() || "_.$".contains(c);
    let is_name = name.chars().all(in_name) && name.starts_with(|c: char| !c.is_ascii_digit());
    if !is_name || value.trim().is_empty() {
        return Err("expected NAME=VALUE, such as TILE=16".to_owned());
    }
    Ok((name.to_owned(), value.to_owned()))
}
