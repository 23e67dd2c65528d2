//! SQLite. Its columns may hold any mixture of types, and it has no NaN, truth values or lists.

use std::path::Path;
use std::time::Duration;

use rusqlite::types::{Assign, ToSql, ValueRef};
use rusqlite::{OpenFlags, OptionalExtension};
use semilink_assoc::table::{Cell, ColumnType};
use semilink_kernel::parallel;

use super::SqlValue;
use super::connection::{Access, Connection, MARK, Table, quoted, refusal};
use crate::error::Result;
use crate::records::{Datum, Field, Frame, Gatherer};
use crate::{Error, ValueType};

/// How long to wait for another writer.
const PATIENCE: Duration = Duration::from_secs(10);

/// What is stored for NaN, which SQLite would make NULL.
const NAN: &str = "NaN";

pub(super) struct Sqlite(rusqlite::Connection);

fn refused(error: rusqlite::Error) -> Error {
    match error {
        rusqlite::Error::SqlInputError { msg, .. } | rusqlite::Error::SqliteFailure(_, Some(msg)) => refusal(msg),
        other => refusal(other.to_string()),
    }
}

struct Bound<'a>(Option<Cell<'a>>);

impl ToSql for Bound<'_> {
    fn to_sql(&self, place: Assign) -> rusqlite::Result<()> {
        match self.0 {
            None => ValueRef::Null.to_sql(place),
            Some(Cell::Bool(truth)) => truth.to_sql(place),
            Some(Cell::Integer(integer)) => integer.to_sql(place),
            Some(Cell::Float(float)) if float.is_nan() => NAN.to_sql(place),
            Some(Cell::Float(float)) => float.to_sql(place),
            Some(Cell::Text(text)) => text.to_sql(place),
            Some(Cell::Set(set)) => {
                let members =
                    set.members().map_or(vec![None], |members| members.iter().map(|member| Some(&**member)).collect());
                serde_json::to_string(&members).expect("it is a list of texts").to_sql(place)
            }
            Some(other) => other.to_string().to_sql(place),
        }
    }
}

/// By SQLite's own rules for the affinity of a declared type.
fn declared_type(declared: Option<&str>) -> Option<ValueType> {
    let declared = declared?.to_ascii_uppercase();
    let kinds: [(&[&str], _); 3] = [
        (&["INT"], ValueType::I64),
        (&["CHAR", "CLOB", "TEXT"], ValueType::Text),
        (&["REAL", "FLOA", "DOUB"], ValueType::F64),
    ];
    kinds
        .into_iter()
        .find(|(words, _)| words.iter().any(|word| declared.contains(word)))
        .map(|(_, value_type)| value_type)
}

impl Sqlite {
    pub fn open(path: &Path, access: Access) -> Result<Self> {
        let (flags, begin) = match access {
            // Only a connection that may write can roll back what a killed writer has left.
            Access::Read => (OpenFlags::SQLITE_OPEN_READ_WRITE, "PRAGMA query_only = ON; BEGIN"),
            Access::Write => (OpenFlags::SQLITE_OPEN_READ_WRITE | OpenFlags::SQLITE_OPEN_CREATE, "BEGIN IMMEDIATE"),
        };
        if access == Access::Read {
            std::fs::metadata(path).map_err(|error| crate::read::open_error(path, error))?;
        }
        let connection =
            rusqlite::Connection::open_with_flags(path, flags | OpenFlags::SQLITE_OPEN_NO_MUTEX).map_err(refused)?;
        connection.busy_timeout(PATIENCE).map_err(refused)?;
        connection
            .execute_batch(&format!("PRAGMA trusted_schema = OFF; PRAGMA cache_size = -65536; {begin}"))
            .map_err(refused)?;
        // The first read settles what a killed writer has left. SQLite takes the missing end of a page for zeros.
        let size = "SELECT page_size FROM pragma_page_size, (SELECT count(*) FROM sqlite_schema)";
        let (page, len) =
            (connection.query_row(size, [], |row| row.get::<_, u32>(0)).map_err(refused)?, path.metadata()?.len());
        if !len.is_multiple_of(page.into()) {
            return Err(Error::malformed("the file is cut short").at_byte(len));
        }
        Ok(Self(connection))
    }

    fn query(&self, select: &str) -> Result<rusqlite::Statement<'_>> {
        let statement = self.0.prepare(select).map_err(refused)?;
        if !statement.readonly() || statement.column_count() == 0 {
            return Err(Error::unsupported("a query must give rows, and change nothing"));
        }
        Ok(statement)
    }
}

impl Connection for Sqlite {
    fn tables(&mut self) -> Result<Vec<String>> {
        let listing =
            r"SELECT name FROM sqlite_schema WHERE type IN ('table', 'view') AND name NOT LIKE 'sqlite\_%' ESCAPE '\'";
        self.query(listing)?.query_map([], |row| row.get(0)).and_then(Iterator::collect).map_err(refused)
    }

    fn table(&mut self, name: &str) -> Result<Table> {
        let lookup = "SELECT sql FROM sqlite_schema WHERE type IN ('table', 'view') AND name = ?1 COLLATE NOCASE";
        let made: Option<String> = self.0.query_row(lookup, [name], |row| row.get(0)).optional().map_err(refused)?;
        // SQLite keeps the text of the statement that made a table, with its comments.
        let comment = made.as_deref().and_then(|made| made.rsplit_once(&format!("(/* {MARK}"))?.1.split_once(" */"));
        Ok(Table {
            sql: quoted(name)?,
            exists: made.is_some(),
            description: comment.map(|(description, _)| description.to_owned()),
        })
    }

    fn columns(&mut self, select: &str) -> Result<Vec<(String, Option<ValueType>)>> {
        let columns = || {
            Ok(self
                .query(select)?
                .columns()
                .map(|column| (column.name().to_owned(), declared_type(column.decl_type())))
                .collect())
        };
        crate::contained::contained(columns)
    }

    fn fetch(&mut self, select: &str, parameters: &[SqlValue], wanted: &[usize]) -> Result<Vec<Field>> {
        let declared = self.columns(select)?;
        let (mut statement, mut gatherers) =
            (self.query(select)?, Vec::from_iter(wanted.iter().map(|_| Gatherer::default())));
        let bound = rusqlite::params_from_iter(parameters.iter().map(|parameter| Bound(parameter.cell())));
        let (mut rows, mut count, mut text_bytes) = (statement.query(bound).map_err(refused)?, 0, 0);
        while let Some(row) = rows.next().map_err(refused)? {
            count += 1;
            for (gatherer, &position) in gatherers.iter_mut().zip(wanted) {
                let (name, value_type) = &declared[position];
                let not_text = || {
                    let error = Error::unsupported(format!("the column {name:?} holds bytes that are not text"));
                    error.at("record", count).with_help("name the other columns in columns=")
                };
                gatherer.push(match row.get_ref(position).map_err(refused)? {
                    ValueRef::Null => None,
                    ValueRef::Integer(integer) => Some(Datum::Integer(integer)),
                    ValueRef::Real(float) => Some(Datum::Float(float)),
                    ValueRef::Text(text) if *value_type == Some(ValueType::F64) && text == NAN.as_bytes() => {
                        Some(Datum::Float(f64::NAN))
                    }
                    ValueRef::Text(text) | ValueRef::Blob(text) => {
                        text_bytes += text.len();
                        Gatherer::check_room(count * wanted.len(), text_bytes)?;
                        Some(Datum::Text(std::str::from_utf8(text).map_err(|_| not_text())?))
                    }
                });
            }
            Gatherer::check_room(count * wanted.len(), text_bytes)?;
        }
        let finish = |(gatherer, &position): (Gatherer, &usize)| {
            gatherer.finish(match declared[position].1 {
                Some(ValueType::I64) => ColumnType::Integer,
                Some(ValueType::Text) => ColumnType::Text,
                _ => ColumnType::Float,
            })
        };
        gatherers.into_iter().zip(wanted).map(finish).collect()
    }

    fn execute(&mut self, statement: &str) -> Result<()> {
        self.0.execute_batch(statement).map_err(refused)
    }

    fn create(&mut self, table: &str, columns: &[String], frame: &Frame, description: &str) -> Result<()> {
        let typed = columns.iter().zip(&frame.fields).map(|(name, field)| match field.column.column_type() {
            ColumnType::Bool | ColumnType::Integer => format!("{name} INTEGER"),
            ColumnType::Float => format!("{name} REAL"),
            _ => format!("{name} TEXT"),
        });
        self.execute(&format!("CREATE TABLE {table} (/* {MARK}{description} */ {})", Vec::from_iter(typed).join(", ")))
    }

    fn copy(&mut self, table: &str, columns: &[String], frame: &Frame) -> Result<()> {
        // Many rows to a statement spare most of the work of starting one.
        let step = (256 / columns.len()).max(1);
        let insert = |rows: usize| {
            let places = vec![format!("({})", vec!["?"; columns.len()].join(", ")); rows].join(", ");
            self.0.prepare(&format!("INSERT INTO {table} ({}) VALUES {places}", columns.join(", "))).map_err(refused)
        };
        let mut statement = insert(step)?;
        for rows in parallel::chunks(0..frame.len(), step) {
            parallel::check_cancelled()?;
            if rows.len() < step {
                statement = insert(rows.len())?;
            }
            let cells = rows.flat_map(|row| frame.fields.iter().map(move |field| Bound(field.column.get(row))));
            statement.execute(rusqlite::params_from_iter(cells)).map_err(refused)?;
        }
        Ok(())
    }

    fn index(&mut self, name: &str, table: &str, columns: &[String]) -> Result<()> {
        // A table that was renamed keeps the name of its index.
        let is_free = |index: &String| {
            self.0.query_row("SELECT 1 FROM sqlite_schema WHERE name = ?1 COLLATE NOCASE", [index], |_| Ok(())).is_err()
        };
        let index =
            (0..).map(|marks| format!("{name}_keys{}", "_".repeat(marks))).find(is_free).expect("the names never end");
        self.execute(&format!("CREATE UNIQUE INDEX {} ON {table} ({})", quoted(&index)?, columns.join(", ")))
    }

    fn orders_text(&mut self) -> Result<bool> {
        self.0
            .query_row("PRAGMA encoding", [], |row| row.get::<_, String>(0))
            .map(|name| name == "UTF-8")
            .map_err(refused)
    }

    fn canceller(&self) -> Box<dyn Fn() + Send> {
        let handle = self.0.get_interrupt_handle();
        Box::new(move || handle.interrupt())
    }
}
