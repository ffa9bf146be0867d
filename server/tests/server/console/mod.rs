//! The routes that the console uses. `tests/browser/` has the pages themselves.

mod practice;
mod reading;
mod sign_in;
mod verify;
