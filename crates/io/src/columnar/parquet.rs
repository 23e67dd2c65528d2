//! Parquet.

use std::collections::BTreeMap;
use std::io::BufReader;
use std::sync::Arc;

use arrow_schema::{DataType, Schema};
use bytes::Bytes;
use parquet::arrow::arrow_reader::{ArrowReaderMetadata, ArrowReaderOptions, ParquetRecordBatchReaderBuilder};
use parquet::arrow::arrow_writer::ArrowWriterOptions;
use parquet::arrow::{ArrowWriter, ProjectionMask};
use parquet::basic::Compression;
use parquet::errors::ParquetError;
use parquet::file::metadata::KeyValue;
use parquet::file::properties::WriterProperties;
use parquet::file::reader::{ChunkReader, Length};

use super::{DESCRIPTION, arrow_error, batches, columns, external_error, pages};
use crate::contained::{catching, contained};
use crate::contents::Notes;
use crate::error::Result;
use crate::input::{Input, Reader};
use crate::records::{self, Field, Frame, Selection, Tensors};
use crate::{AnyArray, Error, ReadOptions, Sink};

/// Rows are decoded this many at a time, within the cache.
const BATCH: usize = 1 << 13;

/// A group of rows is the most that one thread reads of a column at once.
const GROUP: usize = 1 << 19;

fn parquet_error(error: ParquetError) -> Error {
    match error {
        ParquetError::External(error) => external_error(error),
        ParquetError::NYI(what) => Error::unsupported(what),
        other => Error::damaged(other),
    }
}

impl Length for Input {
    fn len(&self) -> u64 {
        Self::len(self)
    }
}

impl ChunkReader for Input {
    type T = BufReader<Reader>;

    fn get_read(&self, start: u64) -> parquet::errors::Result<Self::T> {
        Ok(BufReader::with_capacity(1 << 10, self.part(start..u64::MAX).reader()))
    }

    fn get_bytes(&self, start: u64, len: usize) -> parquet::errors::Result<Bytes> {
        let bytes = self.require(start, len as u128, "a page").and_then(|page| page.to_vec());
        bytes.map(Bytes::from).map_err(|error| ParquetError::General(error.to_string()))
    }
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    pages::check_footer(input)?;
    let file = contained(|| ArrowReaderMetadata::load(input, ArrowReaderOptions::new()).map_err(parquet_error));
    let file = file.map_err(|error| error.at_byte(input.len()))?;
    file.schema()
        .metadata
        .get("pandas")
        .and_then(|pandas| lost_index(pandas))
        .into_iter()
        .for_each(|warning| notes.warn(warning));
    let names = file.schema().fields().iter().map(|field| field.name().clone()).collect();
    let description = file.schema().metadata.get(DESCRIPTION).map(|description| &**description);
    records::read_typed(names, description, options, notes, |selection| contained(|| fetch(input, &file, selection)))
}

/// pandas keeps an index of evenly spaced integers only in its own metadata.
fn lost_index(pandas: &str) -> Option<Error> {
    let index = &serde_json::from_str::<serde_json::Value>(pandas).ok()?["index_columns"][0];
    let (start, step) = index["start"]
        .as_i64()
        .zip(index["step"].as_i64())
        .filter(|&range| range != (0, 1) || !index["name"].is_null())?;
    let warning =
        Error::unsupported(format!("pandas' index, from {start} in steps of {step}, has no column and was not read"));
    Some(warning.with_help("to keep it, write the file with to_parquet(path, index=True)"))
}

/// The file, with its columns of text decoded as `text`.
fn with_text_as(file: &ArrowReaderMetadata, text: &DataType) -> Result<ArrowReaderMetadata> {
    let retyped = file.schema().fields().iter().map(|field| match field.data_type() {
        DataType::Dictionary(_, values) if columns::is_text(values) => (**field).clone().with_data_type(text.clone()),
        given if columns::is_text(given) => (**field).clone().with_data_type(text.clone()),
        _ => (**field).clone(),
    });
    let options = ArrowReaderOptions::new().with_schema(Schema::new(Vec::from_iter(retyped)).into());
    ArrowReaderMetadata::try_new(Arc::clone(file.metadata()), options).map_err(parquet_error)
}

fn fetch(input: &Input, file: &ArrowReaderMetadata, selection: &Selection<'_>) -> Result<Vec<Field>> {
    let (groups, schema) = (file.metadata().row_groups(), file.parquet_schema());
    let lens = Vec::from_iter(groups.iter().map(|group| group.num_rows() as usize));
    let mut are_coded: BTreeMap<usize, Vec<bool>> =
        selection.wanted.iter().map(|&position| (position, Vec::new())).collect();
    let mut starts = BTreeMap::new();
    for leaf in 0..schema.num_columns() {
        let Some(are_coded) = are_coded.get_mut(&schema.get_column_root_idx(leaf)) else { continue };
        starts.insert(schema.get_column_root_idx(leaf), leaf);
        let check = |(group, &len): (&parquet::file::metadata::RowGroupMetaData, _)| {
            pages::check_pages(input, group.column(leaf).byte_range(), len)
        };
        *are_coded = groups.iter().zip(&lens).map(check).collect::<Result<_>>()?;
    }
    // Views are slower than copies, but a batch of copies of one long text from a dictionary could fill the memory.
    let plain = with_text_as(file, &DataType::Utf8View)?;
    // Text that is coded already is numbered once for each distinct value.
    let coded = with_text_as(file, &DataType::Dictionary(DataType::Int32.into(), DataType::Utf8.into()))?;
    columns::read(file.schema(), selection, &lens, &|group, position, take| {
        let file = if are_coded[&position][group] { &coded } else { &plain };
        let reader = ParquetRecordBatchReaderBuilder::new_with_metadata(input.clone(), file.clone())
            .with_row_groups(vec![group])
            .with_projection(ProjectionMask::roots(schema, [position]))
            .with_batch_size(BATCH);
        let read =
            || reader.build().map_err(parquet_error)?.try_for_each(|batch| take(batch.map_err(arrow_error)?.column(0)));
        contained(read).map_err(|error| error.at_byte(groups[group].column(starts[&position]).byte_range().0))
    })
}

pub(crate) fn write(out: &mut Sink<'_>, array: &AnyArray) -> Result<()> {
    let frame = Frame::of(array, Tensors::Grid)?;
    let properties = WriterProperties::builder()
        .set_compression(Compression::SNAPPY)
        .set_max_row_group_row_count(Some(GROUP))
        .set_key_value_metadata(Some(vec![KeyValue::new(DESCRIPTION.to_owned(), frame.description())]));
    let options = ArrowWriterOptions::new().with_properties(properties.build()).with_skip_arrow_metadata(true);
    let write = || {
        let schema = batches::schema(&frame);
        let mut writer = ArrowWriter::try_new_with_options(out, schema.clone(), options).map_err(parquet_error)?;
        batches::for_each(&frame, &schema, |batch| writer.write(batch).map_err(parquet_error))?;
        writer.close().map(drop).map_err(parquet_error)
    };
    catching(write, |reason| Error::unsupported(reason))
}
