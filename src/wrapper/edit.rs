//! Selects, drops and renames tables and columns.

use super::request::WANTED;
use super::{Table, Wrappers};
use crate::error::Error;

/// Whether `name`, which is `column` or `table.column`, means this column.
fn means(name: &str, table: &str, column: &str) -> bool {
    name == column || name.strip_prefix(table).and_then(|rest| rest.strip_prefix('.')) == Some(column)
}

impl Table {
    fn column_names(&self) -> impl Iterator<Item = &String> {
        self.fields.iter().flat_map(|field| {
            [&field.name].into_iter().filter(|_| !field.hidden).chain(field.derived.iter().map(|derived| &derived.name))
        })
    }

    /// Keeps the columns that have a place, in that order. A field stays hidden while a column derives from it.
    fn arrange(&mut self, place: impl Fn(&str) -> Option<usize>) {
        for field in &mut self.fields {
            field.derived.retain(|derived| place(&derived.name).is_some());
            field.derived.sort_by_key(|derived| place(&derived.name));
            field.hidden |= place(&field.name).is_none();
        }
        self.fields.retain(|field| !field.hidden || !field.derived.is_empty());
        self.fields.sort_by_key(|field| place(if field.hidden { &field.derived[0].name } else { &field.name }));
    }
}

impl Wrappers {
    /// Keeps only these tables and columns, the columns in this order.
    ///
    /// A name is that of a table, `table.column`, or that of a column in whichever tables have one.
    /// A derived column stands beside its source, and may stay without it.
    ///
    /// # Errors
    /// [`Error::BadOption`] if a name means nothing. The wrappers are then unchanged.
    pub fn select(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let names = self.known(names)?;
        self.arrange(|table, column| names.iter().position(|name| *name == table || means(name, table, column)));
        Ok(())
    }

    /// Drops these tables and columns, which are named as for [`Wrappers::select`]. Derived columns stay.
    ///
    /// # Errors
    /// As for [`Wrappers::select`].
    pub fn remove(&mut self, names: &[impl AsRef<str>]) -> Result<(), Error> {
        let names = self.known(names)?;
        self.arrange(|table, column| {
            (!names.iter().any(|name| *name == table || means(name, table, column))).then_some(0)
        });
        Ok(())
    }

    /// Renames a table or a column, which is named as for [`Wrappers::select`]. A template is renamed with its namesake.
    ///
    /// # Errors
    /// [`Error::BadOption`] if `old` means nothing or `new` cannot be used. The wrappers are then unchanged.
    pub fn rename(&mut self, old: &str, new: &str) -> Result<(), Error> {
        let refuse = |problem: &str| Error::BadOption(format!("cannot rename \"{old}\" to \"{new}\": {problem}"));
        let is_template = self.templates.iter().any(|template| template.name == old);
        self.known(&[old][usize::from(is_template)..])?;
        if new.starts_with('_') || old == WANTED {
            return Err(refuse("names that start with _, and the table wanted, are unrender's own"));
        }
        if is_template && old != new && self.templates.iter().any(|template| template.name == new) {
            return Err(refuse("another template has this name"));
        }
        let is_table = is_template || self.own_tables().any(|table| table.name == old);
        let mut edited = self.clone();
        let rename = |name: &mut String, is_meant: bool| {
            if is_meant {
                new.clone_into(name);
            }
        };
        for wish in edited.request.iter_mut().filter(|wish| !is_table && means(old, WANTED, &wish.name)) {
            wish.known_as.push(std::mem::replace(&mut wish.name, new.to_owned()));
        }
        for template in &mut edited.templates {
            let is_meant = template.name == old;
            rename(&mut template.name, is_meant);
            for Table { name: table, fields, .. } in &mut template.tables {
                let is_meant = table == old;
                rename(table, is_meant);
                for field in fields {
                    field
                        .leads_to
                        .iter_mut()
                        .filter(|name| is_template && *name == old)
                        .for_each(|name| rename(name, true));
                    let names =
                        [&mut field.name].into_iter().chain(field.derived.iter_mut().map(|derived| &mut derived.name));
                    names.filter(|name| !is_table && means(old, table, name)).for_each(|name| rename(name, true));
                }
            }
        }
        edited.check().map_err(|problem| refuse(&problem))?;
        *self = edited;
        Ok(())
    }

    fn own_tables(&self) -> impl Iterator<Item = &Table> {
        self.templates.iter().flat_map(|template| template.own_tables())
    }

    fn known<'a>(&self, names: &'a [impl AsRef<str>]) -> Result<Vec<&'a str>, Error> {
        let own = self.own_tables().flat_map(|table| table.column_names().map(|column| (&*table.name, &**column)));
        let columns: Vec<(&str, &str)> = own.chain(self.request.iter().map(|wish| (WANTED, &*wish.name))).collect();
        let check = |name: &'a str| {
            if columns.iter().any(|(table, column)| name == *table || means(name, table, column)) {
                return Ok(name);
            }
            let inside = columns.iter().filter(|(table, _)| name.split_once('.').is_some_and(|(own, _)| own == *table));
            let mut known: Vec<&str> = inside.map(|(_, column)| *column).collect();
            if known.is_empty() {
                known.extend(columns.iter().map(|(table, _)| *table));
                known.dedup();
            }
            known.truncate(40);
            Err(Error::BadOption(format!("no table or column is called \"{name}\"; there are {}", known.join(", "))))
        };
        names.iter().map(|name| check(name.as_ref())).collect()
    }

    fn arrange(&mut self, place: impl Fn(&str, &str) -> Option<usize>) {
        self.request.retain(|wish| place(WANTED, &wish.name).is_some());
        self.request.sort_by_key(|wish| place(WANTED, &wish.name));
        let is_asked = !self.request.is_empty();
        for template in &mut self.templates {
            for table in &mut template.tables {
                let name = table.name.clone();
                table.arrange(|column| place(&name, column));
            }
            template.tables.retain(|table| !table.fields.is_empty() && (is_asked || !table.wanted));
        }
    }
}
