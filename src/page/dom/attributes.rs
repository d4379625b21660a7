//! The attributes of all of a page's elements, in one buffer.

/// The name stands from the first place to the second, and the value from there to the third.
type Bounds = [u32; 3];

/// The attributes of one element.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Run {
    pub start: u32,
    pub end: u32,
}

impl Run {
    pub fn len(self) -> usize {
        (self.end - self.start) as usize
    }
}

/// While a page is parsed the text is bytes, since the tokenizer may part a character.
#[derive(Debug, Default)]
pub(super) struct Attributes<Text = String> {
    pub text: Text,
    bounds: Vec<Bounds>,
}

impl<Text: AsRef<[u8]>> Attributes<Text> {
    fn of(&self, run: Run) -> &[Bounds] {
        &self.bounds[run.start as usize..run.end as usize]
    }

    #[inline]
    fn find(&self, run: Run, name: &[u8]) -> Option<&Bounds> {
        let is_named = |&&[start, middle, _]: &&Bounds| {
            (middle - start) as usize == name.len() && self.text.as_ref()[start as usize..].starts_with(name)
        };
        self.of(run).iter().find(is_named)
    }

    pub fn has(&self, run: Run, name: &str) -> bool {
        self.find(run, name.as_bytes()).is_some()
    }

    pub fn bytes(&self, run: Run) -> usize {
        self.of(run).iter().map(|[start, _, end]| (end - start) as usize).sum()
    }

    fn move_last(&mut self, run: &mut Run) {
        if run.end != self.empty_run().end {
            let moved = self.empty_run().start;
            self.bounds.extend_from_within(run.start as usize..run.end as usize);
            *run = Run { start: moved, end: self.bounds.len() as u32 };
        }
    }

    /// A run that the next attributes can be added to.
    pub fn empty_run(&self) -> Run {
        Run { start: self.bounds.len() as u32, end: self.bounds.len() as u32 }
    }
}

impl Attributes<Vec<u8>> {
    pub fn for_page(bytes: usize) -> Self {
        Self { text: Vec::with_capacity(bytes / 2), bounds: Vec::with_capacity(bytes / 40) }
    }

    /// Makes the text from `start` on an attribute of the last run, unless that has the name already.
    pub fn close(&mut self, run: &mut Run, start: usize, name_bytes: usize) {
        if self.find(*run, &self.text[start..start + name_bytes]).is_none() {
            self.bounds.push([start, start + name_bytes, self.text.len()].map(|place| place as u32));
            run.end += 1;
        }
    }

    pub fn add(&mut self, run: &mut Run, name: &str, value: &str) {
        self.move_last(run);
        let start = self.text.len();
        self.text.extend_from_slice(name.as_bytes());
        self.text.extend_from_slice(value.as_bytes());
        self.close(run, start, name.len());
    }

    pub fn pairs(&self, run: Run) -> impl Iterator<Item = (&str, &str)> {
        let text = |start: u32, end: u32| str::from_utf8(&self.text[start as usize..end as usize]).unwrap_or_default();
        self.of(run).iter().map(move |&[start, middle, end]| (text(start, middle), text(middle, end)))
    }

    pub fn finish(self) -> Attributes {
        let text = String::from_utf8(self.text).expect("names and values are whole stretches of a valid text");
        Attributes { text, bounds: self.bounds }
    }
}

impl Attributes {
    #[inline]
    pub fn value(&self, run: Run, name: &str) -> Option<&str> {
        self.find(run, name.as_bytes()).map(|&[_, middle, end]| &self.text[middle as usize..end as usize])
    }

    pub fn pairs(&self, run: Run) -> impl Iterator<Item = (&str, &str)> + Clone {
        let text = |start: u32, end: u32| &self.text[start as usize..end as usize];
        self.of(run).iter().map(move |&[start, middle, end]| (text(start, middle), text(middle, end)))
    }

    pub fn longer_than(&self, bytes: usize) -> impl Iterator<Item = (&str, &str)> {
        let long = (0..).zip(&self.bounds).filter(move |(_, [_, middle, end])| (end - middle) as usize > bytes);
        long.flat_map(|(start, _)| self.pairs(Run { start, end: start + 1 }))
    }

    pub fn push(&mut self, run: &mut Run, name: &str, value: &str) {
        if !self.has(*run, name) {
            self.move_last(run);
            let start = self.text.len();
            self.text.extend([name, value]);
            self.bounds.push([start, start + name.len(), self.text.len()].map(|place| place as u32));
            run.end += 1;
        }
    }

    /// Takes in those of another page. The places of its runs rise by what is returned.
    pub fn append(&mut self, other: &Self) -> u32 {
        let (runs, text) = (self.bounds.len() as u32, self.text.len() as u32);
        self.text.push_str(&other.text);
        self.bounds.extend(other.bounds.iter().map(|bounds| bounds.map(|place| place + text)));
        runs
    }
}
