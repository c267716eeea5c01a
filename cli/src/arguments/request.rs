//! An option for each field of a request.

use cahr_design::{Field, Kind, Request, Value, choices};
use clap::builder::{PossibleValue, StringValueParser, TypedValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};
use std::ffi::OsStr;
use std::marker::PhantomData;
use std::path::PathBuf;

/// The fields that a command has options for.
pub trait Scope {
    fn has(field: Field) -> bool;
}

/// Those that describe a design.
pub struct WithoutLimits;
pub struct Every;

impl Scope for WithoutLimits {
    fn has(field: Field) -> bool {
        !Field::LIMITS.contains(&field)
    }
}

impl Scope for Every {
    fn has(_: Field) -> bool {
        true
    }
}

/// A request, filled in from the command line.
pub struct RequestArguments<S = WithoutLimits>(pub Request, PhantomData<S>);

impl<S: Scope> RequestArguments<S> {
    fn fields() -> impl Iterator<Item = Field> {
        Field::ALL.iter().copied().filter(|&field| S::has(field))
    }
}

/// Any text, with a field's choices listed in help and completions.
///
/// The library judges it. clap would offer the most similar name, and a similar name is not a similar ferrite.
#[derive(Clone)]
pub struct Words(pub Field);

impl TypedValueParser for Words {
    type Value = String;

    fn parse_ref(&self, command: &Command, arg: Option<&Arg>, value: &OsStr) -> Result<String, clap::Error> {
        StringValueParser::new().parse_ref(command, arg, value)
    }

    fn possible_values(&self) -> Option<Box<dyn Iterator<Item = PossibleValue> + '_>> {
        let words = choices(self.0);
        (!words.is_empty()).then(|| Box::new(words.into_iter().map(PossibleValue::new)) as _)
    }
}

fn option(field: Field) -> Arg {
    let option =
        Arg::new(field.key()).long(field.key().replace('_', "-")).help(field.help()).help_heading(field.heading());
    let option = if field == Field::Material { option.alias("materials") } else { option };
    let takes = |option: Arg| option.value_name(field.placeholder());
    match field.kind() {
        Kind::Flag => option.action(ArgAction::SetTrue),
        Kind::Number(..) => takes(option).allow_hyphen_values(true),
        Kind::Text => takes(option).value_parser(Words(field)),
        Kind::Pairs(..) | Kind::Names => takes(option).value_parser(Words(field)).action(ArgAction::Append),
        Kind::Record => takes(option).value_parser(value_parser!(PathBuf)),
        Kind::Files => takes(option).value_parser(value_parser!(PathBuf)).action(ArgAction::Append),
    }
}

fn value(field: Field, matches: &ArgMatches) -> Option<Value> {
    Some(match field.kind() {
        Kind::Flag => Value::Flag(matches.get_flag(field.key())),
        Kind::Files | Kind::Record => Value::Files(matches.get_many(field.key())?.cloned().collect()),
        _ => Value::Text(matches.get_many::<String>(field.key())?.cloned().collect::<Vec<_>>().join(",")),
    })
}

impl<S: Scope> clap::Args for RequestArguments<S> {
    fn augment_args(command: Command) -> Command {
        command.args(Self::fields().map(option))
    }

    fn augment_args_for_update(command: Command) -> Command {
        Self::augment_args(command)
    }
}

impl<S: Scope> clap::FromArgMatches for RequestArguments<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let mut arguments = Self(Request::default(), PhantomData);
        arguments.update_from_arg_matches(matches).map(|()| arguments)
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        let mut given = Self::fields().filter_map(|field| Some((field, value(field, matches)?)));
        given
            .try_for_each(|(field, value)| self.0.set(field, value))
            .map_err(|error| clap::Error::raw(ErrorKind::InvalidValue, error))
    }
}
