//! Writing a container. The checker only reads them.

use murphy_formats::container::{Container, MAGIC, VERSION};
use murphy_formats::manifest::Digest;
use murphy_formats::{codec, varint};

/// The container's one encoding.
pub fn seal(container: &Container) -> Vec<u8> {
    let mut bytes: Vec<u8> = MAGIC.to_vec();
    varint::put(&mut bytes, VERSION);
    let manifest: Vec<u8> = codec::encode(&container.manifest);
    varint::put(&mut bytes, manifest.len() as u64);
    bytes.extend(manifest);
    for &(kind, content) in &container.sections {
        varint::put(&mut bytes, kind as u64);
        varint::put(&mut bytes, content.len() as u64);
        bytes.extend(content);
        bytes.extend(Digest::of(content).0);
    }
    bytes.extend(Digest::of(&bytes).0);
    bytes
}
