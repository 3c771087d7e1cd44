//! The fair mode's promise: a salted hash of the robot's choice, shown before the throw.

use sha2::{Digest, Sha256};

use roshambot_core::rules::Shape;

/// A choice with its salt. Only [`Seal::hash`] may leave the program before the round ends.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Seal {
    pub shape: Shape,
    salt: [u8; 16],
}

impl Seal {
    /// Seals `shape`. The salt never comes from the seed: whoever knew it could try all three shapes.
    pub fn new(shape: Shape) -> Self {
        let mut salt = [0; 16];
        if getrandom::fill(&mut salt).is_err() {
            // A weaker salt can only hurt the robot, and the hash still binds it to its choice.
            fastrand::fill(&mut salt);
        }
        Self { shape, salt }
    }

    /// The text behind the hash: the shape, a colon and the salt.
    pub fn text(&self) -> String {
        format!("{}:{}", self.shape, hex::encode(self.salt))
    }

    /// The SHA-256 of [`Self::text`].
    pub fn hash(&self) -> String {
        hex::encode(Sha256::digest(self.text()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_hash_is_what_sha256sum_gives_for_the_text() {
        let seal = Seal { shape: Shape::Paper, salt: std::array::from_fn(|index| index as u8) };
        assert_eq!(seal.text(), "paper:000102030405060708090a0b0c0d0e0f");
        assert_eq!(seal.hash(), "14399d0e88c933edfc6b4a4a705b7ac64d8cb59e2a18f719c496a4ba1ebfb29d");
    }

    #[test]
    fn the_same_shape_never_gives_the_same_hash() {
        assert_ne!(Seal::new(Shape::Rock).hash(), Seal::new(Shape::Rock).hash());
    }
}
