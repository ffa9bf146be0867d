//! Statements and rows. Every column is text or a 64-bit integer, which both databases treat alike.

use jiff::Timestamp;
use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Value as Json, json};
use sqlx::any::{AnyArguments, AnyRow};
use sqlx::query::Query;
use sqlx::{Any, AnyConnection, AssertSqlSafe, Row as _};

use super::in_time;
use crate::Result;

/// A statement with its arguments, `$1` onwards. `{name}` puts in a piece of our own SQL, never a value.
macro_rules! sql {
    ($text:literal $(, $argument:expr)* $(,)?) => {{
        #[allow(clippy::useless_format, reason = "only some statements name a piece")]
        let text = format!($text);
        $crate::db::Sql::new(text)$(.with(&$argument))*
    }};
}
pub(crate) use sql;

pub(crate) enum Argument {
    Integer(Option<i64>),
    Text(Option<String>),
}

/// A value that can be an argument.
pub(crate) trait Bind {
    /// PostgreSQL gives even a null a type.
    const NULL: Argument;
    fn argument(&self) -> Argument;
}

macro_rules! bind {
    ($variant:ident, $($type:ty),+ => $convert:expr) => {$(
        impl Bind for $type {
            const NULL: Argument = Argument::$variant(None);
            fn argument(&self) -> Argument {
                let convert: fn(&$type) -> _ = $convert;
                Argument::$variant(Some(convert(self)))
            }
        }
    )+};
}
// PostgreSQL refuses a NUL in text.
bind!(Text, str, String => |text| text.replace('\0', "\u{fffd}"));
bind!(Integer, i64 => |number| *number);
bind!(Integer, u32 => |number| i64::from(*number));
bind!(Integer, u64 => |number| i64::try_from(*number).unwrap_or(i64::MAX));
bind!(Integer, Timestamp => |time| time.as_millisecond());

impl<T: Bind + ?Sized> Bind for &T {
    const NULL: Argument = T::NULL;
    fn argument(&self) -> Argument {
        (**self).argument()
    }
}

impl<T: Bind> Bind for Option<T> {
    const NULL: Argument = T::NULL;
    fn argument(&self) -> Argument {
        self.as_ref().map_or(T::NULL, T::argument)
    }
}

/// The name that a plain enum's variant has in JSON, which is also its name in the database.
pub(crate) fn name_of(variant: impl Serialize) -> String {
    json!(variant).as_str().unwrap_or_default().to_owned()
}

pub(crate) struct Sql {
    text: String,
    arguments: Vec<Argument>,
    prepared: bool,
}

impl Sql {
    pub fn new(text: String) -> Self {
        Self { text, arguments: Vec::new(), prepared: true }
    }

    pub fn with(mut self, value: &impl Bind) -> Self {
        self.arguments.push(value.argument());
        self
    }

    /// Adds to the statement's text.
    pub fn push(&mut self, text: &str) -> &mut Self {
        self.text.push_str(text);
        self
    }

    /// Adds an argument, and its placeholder to the text.
    pub fn push_value(&mut self, value: impl Bind) -> &mut Self {
        self.arguments.push(value.argument());
        self.push(&format!("${}", self.arguments.len()))
    }

    /// Has the statement planned for these very arguments, and not kept.
    pub fn once(self) -> Self {
        Self { prepared: false, ..self }
    }

    /// Returns how many rows it changed.
    pub async fn run(self, connection: &mut AnyConnection) -> Result<u64> {
        Ok(in_time(self.query().execute(connection)).await?.rows_affected())
    }

    pub async fn all(self, connection: &mut AnyConnection) -> Result<Vec<Row>> {
        Ok(in_time(self.query().fetch_all(connection)).await?.into_iter().map(Row).collect())
    }

    pub async fn optional(self, connection: &mut AnyConnection) -> Result<Option<Row>> {
        Ok(self.all(connection).await?.pop())
    }

    /// The column `n` of the only row.
    pub async fn number(self, connection: &mut AnyConnection) -> Result<i64> {
        self.optional(connection).await?.ok_or(sqlx::Error::RowNotFound)?.get("n")
    }

    fn query(self) -> Query<'static, Any, AnyArguments> {
        let query = sqlx::query(AssertSqlSafe(self.text)).persistent(self.prepared);
        self.arguments.into_iter().fold(query, |query, argument| match argument {
            Argument::Integer(number) => query.bind(number),
            Argument::Text(text) => query.bind(text),
        })
    }
}

pub(crate) struct Row(AnyRow);

impl Row {
    /// A column as any type that JSON would read from its text, number or null: a string, an integer, a plain enum.
    pub fn get<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_value(self.value(column)?)?)
    }

    /// A column that holds a JSON document, or null.
    pub fn document<T: DeserializeOwned>(&self, column: &str) -> Result<T> {
        Ok(serde_json::from_str(self.0.try_get::<Option<&str>, _>(column)?.unwrap_or("null"))?)
    }

    pub fn time(&self, column: &str) -> Result<Timestamp> {
        Ok(self.optional_time(column)?.unwrap_or_default())
    }

    pub fn optional_time(&self, column: &str) -> Result<Option<Timestamp>> {
        Ok(self.get::<Option<i64>>(column)?.and_then(|millis| Timestamp::from_millisecond(millis).ok()))
    }

    fn value(&self, column: &str) -> Result<Json> {
        use sqlx::ValueRef;
        Ok(match self.0.try_get_raw(column)?.type_info().kind().is_integer() {
            true => self.0.try_get::<Option<i64>, _>(column)?.into(),
            false => self.0.try_get::<Option<String>, _>(column)?.into(),
        })
    }
}
