//! MHTML: a page and its images as one MIME message.

use std::io::Read;

use mailparse::MailHeaderMap;

use super::stream::Stream;
use super::{PageFile, Reading};
use crate::error::Skip;

/// The first HTML part. Later ones are its frames.
pub(super) fn page(stream: &mut Stream<'_>, file: PageFile, reading: Reading) -> PageFile {
    // Quoted-printable takes at most three bytes for one, and a little for its line breaks.
    let mut bytes = Vec::new();
    let message = stream.take(4 * reading.max_bytes + (1 << 16)).read_to_end(&mut bytes).map_err(Skip::unreadable);
    let message = match message.and_then(|_| mailparse::parse_mail(&bytes).map_err(Skip::unreadable)) {
        Ok(message) => message,
        Err(reason) => return file.without(reason),
    };
    let Some(part) = message.parts().find(|part| part.ctype.mimetype.contains("html")) else { return file };
    let header = |name| part.headers.get_first_value(name).unwrap_or_default();
    let mut file = file.at(&header("Content-Location"));
    match file.served(200, &header("Content-Type")).and_then(|()| part.get_body_raw().map_err(Skip::unreadable)) {
        Ok(body) => file.holding(body, reading),
        Err(reason) => file.without(reason),
    }
}
