//! Arrow's own formats: a stream of messages, or a file that has such a stream and then a footer that lists them.

use std::sync::Arc;

use arrow_array::RecordBatch;
use arrow_buffer::Buffer;
use arrow_ipc::convert::try_fb_to_schema;
use arrow_ipc::reader::FileDecoder;
use arrow_ipc::writer::FileWriter;
use arrow_ipc::{Block, Message, MessageHeader, MetadataVersion, root_as_footer, root_as_message};
use arrow_schema::{Schema, SchemaRef};
use semilink_kernel::check_memory;

use super::{DESCRIPTION, arrow_error, batches, columns};
use crate::contained::{catching, contained};
use crate::contents::Notes;
use crate::error::Result;
use crate::input::Input;
use crate::records::{self, Frame, Tensors};
use crate::{AnyArray, Error, ReadOptions, Sink};

const MAGIC: &[u8] = b"ARROW1";

/// The columns, and where each message after them is.
struct Outline {
    schema: Schema,
    version: MetadataVersion,
    blocks: Vec<Block>,
}

fn word(input: &Input, offset: u64) -> Result<u32> {
    let mut bytes = [0; 4];
    input.read_at(offset, &mut bytes).map(|()| u32::from_le_bytes(bytes))
}

/// A message's header comes after its length, which has a mark before it in all but old files.
fn header(bytes: &[u8]) -> Result<Message<'_>> {
    root_as_message(bytes.strip_prefix(&[0xff; 4]).unwrap_or(bytes).get(4..).unwrap_or_default())
        .map_err(|_| Error::damaged("a message is not valid"))
}

fn to_schema(schema: Option<arrow_ipc::Schema<'_>>) -> Result<Schema> {
    let schema = schema.ok_or_else(|| Error::damaged("it has no schema"))?;
    if !schema.endianness().equals_to_target_endianness() {
        return Err(Error::unsupported("big-endian Arrow files cannot be read"));
    }
    try_fb_to_schema(schema).map_err(arrow_error)
}

fn outline_of_file(input: &Input) -> Result<Outline> {
    let end = input.len().saturating_sub(4 + MAGIC.len() as u64);
    if input.part(end + 4..input.len()).to_vec()? != MAGIC {
        return Err(Error::malformed("the file is cut short: it has no footer").at_byte(input.len()));
    }
    let start = end.saturating_sub(word(input, end)?.into());
    let bytes = input.part(start..end).to_vec()?;
    let footer = root_as_footer(&bytes).map_err(|_| Error::damaged("its footer is not valid").at_byte(start))?;
    let blocks = [footer.dictionaries(), footer.recordBatches()].into_iter().flatten().flatten().copied().collect();
    Ok(Outline {
        schema: to_schema(footer.schema()).map_err(|error| error.at_byte(start))?,
        version: footer.version(),
        blocks,
    })
}

fn outline_of_stream(input: &Input) -> Result<Outline> {
    let (mut offset, mut outline) = (0, None::<Outline>);
    loop {
        let mark = if word(input, offset)? == u32::MAX { 4 } else { 0 };
        let len = match word(input, offset + mark)? {
            0 => return outline.ok_or_else(|| Error::damaged("it has no schema").at_byte(0)),
            len => mark + 4 + u64::from(len),
        };
        let bytes = input.require(offset, len.into(), "a message")?.to_vec()?;
        let message = header(&bytes).map_err(|error| error.at_byte(offset))?;
        match &mut outline {
            Some(outline) => outline.blocks.push(Block::new(offset as i64, len as i32, message.bodyLength())),
            None => {
                let schema = to_schema(message.header_as_schema()).map_err(|error| error.at_byte(offset))?;
                outline = Some(Outline { schema, version: message.version(), blocks: Vec::new() });
            }
        }
        offset += len + input.require(offset + len, (message.bodyLength() as u64).into(), "a message's body")?.len();
    }
}

/// The bytes that a message's buffers claim to unpack to.
fn unpacked_size(message: &Message<'_>, body: &[u8]) -> u128 {
    let batch = message.header_as_record_batch().or_else(|| message.header_as_dictionary_batch()?.data());
    let packed = batch.filter(|batch| batch.compression().is_some()).and_then(|batch| batch.buffers());
    let claim = |buffer: &arrow_ipc::Buffer| {
        let first = body.get(buffer.offset() as usize..)?.first_chunk().filter(|_| buffer.length() > 0)?;
        u128::try_from(i64::from_le_bytes(*first)).ok()
    };
    body.len() as u128 + packed.into_iter().flatten().filter_map(claim).sum::<u128>()
}

/// The batches of rows, with only the columns at the positions `kept`.
fn decoded(input: &Input, schema: &SchemaRef, outline: &Outline, kept: Vec<usize>) -> Result<Vec<RecordBatch>> {
    let mut decoder = FileDecoder::new(Arc::clone(schema), outline.version).with_projection(kept);
    let (mut batches, mut held) = (Vec::new(), 0);
    for block in &outline.blocks {
        let (offset, header_len) = (block.offset() as u64, block.metaDataLength() as u32 as usize);
        let mut decode = || {
            let len = header_len as u128 + u128::from(block.bodyLength() as u64);
            let bytes = Buffer::from_vec(input.require(offset, len, "a message")?.to_vec()?);
            let message = header(&bytes[..header_len])?;
            held += unpacked_size(&message, &bytes[header_len..]);
            check_memory(held, 3)?;
            match message.header_type() {
                MessageHeader::DictionaryBatch => decoder.read_dictionary(block, &bytes),
                _ => decoder.read_record_batch(block, &bytes).map(|batch| batches.extend(batch)),
            }
            .map_err(arrow_error)
        };
        contained(&mut decode).map_err(|error| error.at_byte(offset))?;
    }
    Ok(batches)
}

pub(crate) fn read(input: &Input, options: &ReadOptions, notes: &Notes) -> Result<AnyArray> {
    let is_file = input.head(MAGIC.len() as u64)? == MAGIC;
    let outline = contained(|| if is_file { outline_of_file(input) } else { outline_of_stream(input) })?;
    let schema = Arc::new(outline.schema.clone());
    let names = schema.fields().iter().map(|field| field.name().clone()).collect();
    let description = schema.metadata.get(DESCRIPTION).map(|description| &**description);
    records::read_typed(names, description, options, notes, |selection| {
        let kept = Vec::from_iter(std::collections::BTreeSet::from_iter(selection.wanted.iter().copied()));
        let batches = decoded(input, &schema, &outline, kept.clone())?;
        let lens = Vec::from_iter(batches.iter().map(RecordBatch::num_rows));
        columns::read(&schema, selection, &lens, &|batch, position, take| {
            take(batches[batch].column(kept.partition_point(|&other| other < position)))
        })
    })
}

pub(crate) fn write(out: &mut Sink<'_>, array: &AnyArray) -> Result<()> {
    let frame = Frame::of(array, Tensors::Grid)?;
    let write = || {
        let schema = batches::schema(&frame);
        let mut writer = FileWriter::try_new(out, &schema).map_err(arrow_error)?;
        batches::for_each(&frame, &schema, |batch| writer.write(batch).map_err(arrow_error))?;
        writer.finish().map_err(arrow_error)
    };
    catching(write, |reason| Error::unsupported(reason))
}
