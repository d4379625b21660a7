//! Records the result of a fetch in the archive and in the state.

use super::database::sql;
use super::{Frontier, origin};
use crate::crawl::task::{Kind, Outcome, Task, Visit};
use crate::error::Error;

const MAX_ATTEMPTS: i64 = 3;
/// The wait before the first retry. It doubles with each further one.
const BACKOFF_MS: i64 = 1000;
/// RFC 9309 lets a crawler keep robots.txt for a day.
const RULES_LAST_MS: i64 = 24 * 3_600_000;

impl Frontier<'_> {
    pub(super) fn settle(&mut self, task: &Task, visit: Visit) -> Result<(), Error> {
        let held = "SELECT id FROM urls WHERE id = $1 AND state = 'held' AND archive = $2";
        if self.options.frontier.is_some() && sql!(self.database, held, task.id, self.me)?.is_empty() {
            // The lease ran out, so the page is another worker's to store.
            return Ok(());
        }
        let Visit { outcome, record, is_relevant, links, refused } = visit;
        let origin = origin(&task.link.url);
        let (mut attempts, mut host_pause) = (0, 0);
        let (state, reason) = match &outcome {
            Outcome::Retry { reason, pause } => {
                let backoff = BACKOFF_MS << task.attempts;
                (attempts, host_pause) = (task.attempts + 1, pause.map_or(0, |pause| pause.max(backoff)));
                if attempts < MAX_ATTEMPTS {
                    let wait = "UPDATE urls SET state = 'waiting', attempts = $1, due = $2 WHERE id = $3";
                    sql!(self.database, wait, attempts, self.now + backoff, task.id)?;
                    return self.pause(origin, host_pause);
                }
                ("failed", Some(reason))
            }
            Outcome::Respelled(link) => {
                let again = "UPDATE urls SET state = 'queued', due = NULL, url = $1, redirects = $2 WHERE id = $3";
                sql!(self.database, again, link.url.as_str(), link.redirects, task.id)?;
                self.changed.insert(origin.to_owned());
                return self.pause(origin, 0);
            }
            Outcome::Rules(text) => {
                let store = "UPDATE origins SET rules = $1, rules_until = $2 WHERE origin = $3";
                let until = self.now + RULES_LAST_MS;
                sql!(self.database, store, text.as_str(), until, origin)?;
                self.rules_of(origin, until)?;
                self.changed.insert(origin.to_owned());
                ("done", None)
            }
            Outcome::Page(_) | Outcome::Followed => ("done", None),
            Outcome::Skipped(reason) => ("skipped", Some(reason)),
            Outcome::Failed(reason) => ("failed", Some(reason)),
        };
        let reason = reason.map(|reason| match task.link.kind {
            Kind::Robots => format!("closing its whole site, as a robots.txt that cannot be read: {reason}"),
            _ => reason.clone(),
        });
        let end = record.map(|record| self.archive.append(&record).map(|()| self.archive.length as i64)).transpose()?;
        let is_page = i64::from(matches!(outcome, Outcome::Page(_)));
        self.pages += is_page;
        self.new_pages += is_page as u64;
        let close = "UPDATE urls SET state = $1, reason = $2, attempts = $3, archive_end = $4, is_page = $5, due = NULL
            WHERE id = $6";
        sql!(self.database, close, state, reason.as_deref(), attempts, end, is_page, task.id)?;
        self.pause(origin, host_pause)?;

        is_relevant.map_or(Ok(()), |is_relevant| self.learn(task.link.promise, is_relevant))?;
        refused.iter().try_for_each(|(url, reason)| self.refuse(url, reason))?;
        match outcome {
            Outcome::Page(Some(fingerprint)) => self.add_from(task, fingerprint, links),
            _ => links.iter().try_for_each(|link| self.add(link)),
        }
    }
}
