//! What stands between a connection and `ureq`, which is stricter than browsers about headers, and takes a reset for
//! the end of a body that has no length.

use std::io::{self, ErrorKind};
use std::time::Instant;

use ureq::Error;
use ureq::unversioned::transport::{Buffers, ConnectionDetails, Connector, NextTimeout, Transport};

/// `ureq` refuses a longer head anyway.
const MAX_HEAD_BYTES: usize = 64 << 10;

#[derive(Debug)]
pub(super) struct Tolerant;

impl<T: Transport> Connector<T> for Tolerant {
    type Out = Wire<T>;

    fn connect(&self, _: &ConnectionDetails<'_>, chained: Option<T>) -> Result<Option<Wire<T>>, Error> {
        Ok(chained.map(|inner| Wire { inner, awaits_head: false }))
    }
}

#[derive(Debug)]
pub(super) struct Wire<T> {
    inner: T,
    awaits_head: bool,
}

impl<T: Transport> Wire<T> {
    fn receive(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        self.inner.await_input(timeout).map_err(|error| match error {
            Error::Io(cause) if matches!(cause.kind(), ErrorKind::ConnectionReset | ErrorKind::ConnectionAborted) => {
                io::Error::other("the connection was reset").into()
            }
            other => other,
        })
    }
}

impl<T: Transport> Transport for Wire<T> {
    fn buffers(&mut self) -> &mut dyn Buffers {
        self.inner.buffers()
    }

    fn transmit_output(&mut self, amount: usize, timeout: NextTimeout) -> Result<(), Error> {
        self.awaits_head = true;
        self.inner.transmit_output(amount, timeout)
    }

    fn await_input(&mut self, timeout: NextTimeout) -> Result<bool, Error> {
        let (start, mut has_more) = (Instant::now(), self.receive(timeout)?);
        while self.awaits_head && has_more {
            let buffers = self.inner.buffers();
            let received = buffers.input().len();
            if let Some(mended) = with_plain_head(buffers.input()) {
                buffers.input_consume(received);
                buffers.input_append_buf()[..mended.len()].copy_from_slice(&mended);
                buffers.input_appended(mended.len());
                self.awaits_head = false;
            } else if start.elapsed() > *timeout.after {
                return Err(Error::Timeout(timeout.reason));
            } else if received > MAX_HEAD_BYTES {
                self.awaits_head = false;
            } else {
                has_more = self.receive(timeout)?;
            }
        }
        Ok(has_more)
    }

    fn is_open(&mut self) -> bool {
        self.inner.is_open()
    }

    fn is_tls(&self) -> bool {
        self.inner.is_tls()
    }
}

/// What was received, never longer, once the final head is whole: without interim responses, with folded lines
/// joined, and without lines that are no header.
fn with_plain_head(received: &[u8]) -> Option<Vec<u8>> {
    let (mut head, mut length) = (Vec::new(), 0);
    for line in received.split_inclusive(|&byte| byte == b'\n').take_while(|line| line.ends_with(b"\n")) {
        length += line.len();
        let text = line.trim_ascii_end();
        let name =
            text.iter().position(|&byte| byte == b':').map(|colon| (text[..colon].trim_ascii_end(), &text[colon..]));
        let is_token = |name: &[u8]| {
            !name.is_empty()
                && name.iter().all(|byte| byte.is_ascii_alphanumeric() || b"!#$%&'*+-.^_`|~".contains(byte))
        };
        match (line, name) {
            ([b'\n'] | [b'\r', b'\n'], _)
                if matches!(head.get(8..12), Some([b' ', b'1', b'0', b'0' | b'2'..=b'9']) | None) =>
            {
                head.clear()
            }
            ([b'\n'] | [b'\r', b'\n'], _) => return Some([&head, &b"\n\n"[..], &received[length..]].concat()),
            _ if head.is_empty() => head.extend(text),
            ([b' ' | b'\t', ..], _) => head.extend([b" ", text.trim_ascii_start()].concat()),
            (_, Some((name, value))) if is_token(name) => head.extend([b"\n", name, value].concat()),
            _ => {}
        }
    }
    None
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_head_is_mended_only_when_it_is_whole() {
        let sent =
            b"HTTP/1.1 103 Early Hints\r\n\r\nHTTP/1.1 200 OK\r\nA: b;\r\n\tc\r\njunk\r\nD : e\r\n\r\n body\r\n x";
        assert_eq!(super::with_plain_head(sent).unwrap(), b"HTTP/1.1 200 OK\nA: b; c\nD: e\n\n body\r\n x");
        assert_eq!(super::with_plain_head(&sent[..52]), None);
    }
}
