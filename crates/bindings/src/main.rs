//! `cargo run -p townsfolk-bindings` writes the C header and the C# bindings of `crates/ffi`.
//! Its test fails while either is stale.

use std::{
    fs,
    path::{Path, PathBuf},
};

type Fallible<T> = Result<T, Box<dyn std::error::Error>>;

fn ffi() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../ffi")
}

/// Each generated file, with what it should hold.
fn generated() -> Fallible<[(PathBuf, String); 2]> {
    Ok([
        (ffi().join("include/townsfolk.h"), header()?),
        (ffi().join("csharp/Townsfolk.g.cs"), csharp()?),
    ])
}

fn header() -> Fallible<String> {
    let (config, mut bytes) =
        (cbindgen::Config::from_file(ffi().join("cbindgen.toml"))?, Vec::new());
    cbindgen::Builder::new()
        .with_config(config)
        .with_src(ffi().join("src/lib.rs"))
        .generate()?
        .write(&mut bytes);
    let items: Vec<_> = std::str::from_utf8(&bytes)?.split("\n\n").map(with_contract).collect();
    Ok(items.join("\n\n"))
}

/// Ends a function's comment with who owns what, unless it says so, and which thread may call it.
fn with_contract(item: &str) -> String {
    let is_function =
        |(_, code): &(&str, &str)| code.ends_with(");") && !code.starts_with("typedef");
    let Some((comment, code)) = item.split_once("\n */\n").filter(is_function) else {
        return item.into();
    };
    let threads = match [" *world", " *grid", " *snapshot"]
        .into_iter()
        .find(|object| code.contains(object))
    {
        Some(object) => format!("Any thread, but one call at a time for each {}.", &object[2..]),
        None => "Any thread, at any time.".into(),
    };
    let owner = match comment.contains(" owns ")
        || comment.contains("You own ")
        || comment.contains("Frees ")
    {
        true => "",
        false => "\n *\n * It keeps none of your pointers.",
    };
    format!("{comment}{owner}\n * {threads}\n */\n{code}")
}

/// Unity's compiler has neither `nint` nor function pointers, and iOS links statically.
fn csharp() -> Fallible<String> {
    let mut sources = fs::read_dir(ffi().join("src"))?
        .map(|entry| Ok(entry?.path()))
        .collect::<Fallible<Vec<_>>>()?;
    sources.sort();
    let file = tempfile::NamedTempFile::new()?;
    sources
        .iter()
        .fold(csbindgen::Builder::default(), |builder, path| builder.input_extern_file(path))
        .csharp_namespace("Townsfolk")
        .csharp_class_name("Native")
        .csharp_class_accessibility("public")
        .csharp_dll_name("townsfolk")
        .csharp_dll_name_if("UNITY_IOS && !UNITY_EDITOR", "__Internal")
        .csharp_use_function_pointer(false)
        .csharp_use_nint_types(false)
        .csharp_generate_const_filter(|name| name.starts_with("FOLK_"))
        .generate_csharp_file(file.path())?;
    Ok(fs::read_to_string(file.path())?)
}

fn main() -> Fallible<()> {
    Ok(generated()?.into_iter().try_for_each(|(path, text)| fs::write(path, text))?)
}

#[test]
fn the_committed_files_are_those_that_the_source_gives() {
    for (path, text) in generated().unwrap() {
        let committed = fs::read_to_string(&path).unwrap().replace('\r', "");
        assert!(committed == text, "{} is stale: cargo run -p townsfolk-bindings", path.display());
    }
}
