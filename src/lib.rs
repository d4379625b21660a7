//! Undoes the templates of a website.
