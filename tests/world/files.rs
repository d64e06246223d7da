//! A world reads only what the host allows, and a file is written whole.

use std::{fs, path::PathBuf};

use tempfile::TempDir;
use townsfolk::{World, WorldBuilder, write_file};

const MAP: &str = "type octile\nheight 1\nwidth 2\nmap\n..\n";
const REFUSAL: &str = "leads outside the world's folder";

/// A folder `world`, and beside it `world-art` with files that it might name.
struct Disk(TempDir);

impl Disk {
    fn new() -> Self {
        let disk = Self(TempDir::new().unwrap());
        let level = r#"{"identifier": "a", "worldX": 0, "worldY": 0, "pxWid": 8, "pxHei": 8, "layerInstances": []}"#;
        let tileset =
            r#"<tileset name="t" tilewidth="8" tileheight="8" tilecount="0" columns="0"/>"#;
        let tiled = |body| {
            format!(
                r#"<map version="1.10" orientation="orthogonal" width="2" height="1" tilewidth="8" tileheight="8">{body}</map>"#
            )
        };
        let stub = level.replace("[]", r#"null, "externalRelPath": "../world-art/a.ldtkl""#);
        for (path, text) in [
            ("world/w.toml", "maps.own.size = '1x1'"),
            ("world-art/secret.map", MAP),
            ("world-art/more.toml", "maps.more.size = '1x1'"),
            ("world-art/more.scene", "Narrator: Hello."),
            ("world-art/a.ldtkl", level),
            ("world-art/a.tsx", tileset),
            ("world-art/a.tx", r#"<template><object name="o"/></template>"#),
            ("world/tileset.tmx", &tiled(r#"<tileset firstgid="1" source="../world-art/a.tsx"/>"#)),
            (
                "world/template.tmx",
                &tiled(
                    r#"<objectgroup name="g"><object id="1" template="../world-art/a.tx" x="1" y="1"/></objectgroup>"#,
                ),
            ),
            (
                "world/a.ldtk",
                &format!(r#"{{"defaultGridSize": 8, "defs": {{}}, "levels": [{stub}]}}"#),
            ),
        ] {
            fs::create_dir_all(disk.at(path).parent().unwrap()).unwrap();
            fs::write(disk.at(path), text).unwrap();
        }
        disk
    }

    fn at(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    fn naming(&self, level: &str) -> WorldBuilder {
        fs::write(self.at("world/w.toml"), format!("maps.m.file = '{level}'")).unwrap();
        World::builder().folder(self.at("world"))
    }

    #[track_caller]
    fn needs_allowing(&self, builder: WorldBuilder) {
        let error = builder.build().unwrap_err().to_string();
        assert!(error.contains(REFUSAL), "{error}");
        builder.allow(self.at("world-art")).build().unwrap();
    }
}

#[test]
fn no_path_in_a_world_or_its_levels_leads_out_unless_the_host_allows_it() {
    let disk = Disk::new();
    let absolute = disk.at("world-art/secret.map");
    let direct = ["../world-art/secret.map", r"..\world-art\SECRET.map", "../world-art/*.map"];
    let indirect = [absolute.to_str().unwrap(), "tileset.tmx", "template.tmx", "a.ldtk"];
    direct.into_iter().chain(indirect).for_each(|level| disk.needs_allowing(disk.naming(level)));

    fs::write(disk.at("world/own.map"), MAP).unwrap();
    disk.naming("../world/own.map").build().unwrap();
    World::load(disk.at("world/w.toml")).unwrap();
    disk.naming("../world-art/secret.map").allow(&absolute).build().unwrap();
    disk.needs_allowing(World::builder().folder(disk.at("world/w.toml")));
    assert!(World::from_toml(&format!("maps.m.file = '{}'", absolute.display())).is_err());
}

#[test]
fn an_error_tells_nothing_of_what_is_outside() {
    let disk = Disk::new();
    let error = |name| {
        let error = disk.naming(&format!("../world-art/{name}.map")).build().unwrap_err();
        error.to_string().replace(name, "")
    };
    assert_eq!(error("secret"), error("secrez"));
}

#[cfg(unix)]
#[test]
fn links_are_followed_only_to_what_is_allowed() {
    use std::os::unix::fs::symlink;
    for (link, to, level) in [
        ("b.toml", "more.toml", None),
        ("b.scene", "more.scene", None),
        ("art", "", None),
        ("b.map", "secret.map", Some("b.map")),
        (".hidden", "", Some(".hidden/secret.map")),
    ] {
        let disk = Disk::new();
        symlink(disk.at("world-art").join(to), disk.at("world").join(link)).unwrap();
        let plain = World::builder().folder(disk.at("world"));
        disk.needs_allowing(level.map_or(plain, |level| disk.naming(level)));
    }
    let disk = Disk::new();
    symlink(disk.at("world"), disk.at("shortcut")).unwrap();
    symlink("ada@host.123", disk.at("world/.#w.toml")).unwrap();
    World::load(disk.at("shortcut")).unwrap();
}

#[cfg(unix)]
#[test]
fn a_written_file_keeps_its_links_and_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let disk = Disk::new();
    let (real, link) = (disk.at("real.save"), disk.at("link.save"));
    write_file(&real, b"old").unwrap();
    fs::set_permissions(&real, fs::Permissions::from_mode(0o600)).unwrap();
    symlink(&real, &link).unwrap();
    write_file(&link, b"new").unwrap();
    assert_eq!(fs::read(&real).unwrap(), b"new");
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o600);
    fs::set_permissions(&real, fs::Permissions::from_mode(0o400)).unwrap();
    assert_eq!(write_file(&real, b"").unwrap_err().to_string(), "the file is read-only");
}
