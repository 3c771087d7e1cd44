//! The three-player game and the tally puzzle.
