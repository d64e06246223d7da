//! Scenes, and how the story stands.

use townsfolk::story::{PromptKind, Response};

use super::lines;
use crate::{Call, Command, Outcome};

pub(super) fn commands() -> Vec<Command> {
    vec![
        Command::new("scene [NAME]", "Starts a scene, or lists the scenes.", scene).undoable(),
        Command::new("scripts", "Says where each running script is, and what it shows.", scripts),
        Command::new("skipscript NUMBER", "Applies the rest of a script at once.", skip).undoable(),
        Command::new(
            "finishscript NUMBER",
            "The same, by the first option of each choice.",
            finish,
        )
        .undoable(),
        Command::new(
            "reply NUMBER [ANSWER]",
            "Ends a script's line, or answers its question.",
            reply,
        )
        .undoable(),
    ]
}

fn scene(call: &mut Call<'_>) -> Outcome {
    let (name, player) = (call.rest().trim_matches('"'), call.console.player());
    if name.is_empty() {
        return Ok(lines(call.world.scenes()));
    }
    Ok(format!("script {}", call.world.start_scene_with(name, None, player)?))
}

fn scripts(call: &mut Call<'_>) -> Outcome {
    call.end()?;
    let (prompts, mut told) = (call.world.prompts(), Vec::new());
    for it in call.world.scripts() {
        told.push(format!("{} `{}` at `{}`: {}", it.script, it.name, it.line, it.waiting));
        let options = prompts
            .iter()
            .filter(|prompt| prompt.script == it.script)
            .flat_map(|prompt| &prompt.options);
        told.extend((1..).zip(options).map(|(number, option)| format!("  {number}. {option}")));
    }
    Ok(lines(told))
}

fn skip(call: &mut Call<'_>) -> Outcome {
    let script = townsfolk::story::ScriptId::from_bits(call.number()?);
    call.end()?;
    call.world.skip_script(script)?;
    Ok(String::new())
}

fn finish(call: &mut Call<'_>) -> Outcome {
    let script = townsfolk::story::ScriptId::from_bits(call.number()?);
    call.end()?;
    call.world.finish_script(script)?;
    Ok(String::new())
}

fn reply(call: &mut Call<'_>) -> Outcome {
    let script = townsfolk::story::ScriptId::from_bits(call.number()?);
    let prompt = call.world.prompts().into_iter().find(|prompt| prompt.script == script);
    let response = match prompt.map(|prompt| (prompt.kind, prompt.options.len())) {
        Some((PromptKind::Choice, count)) => match call.number::<usize>()? {
            number if (1..=count).contains(&number) => Response::Choice(number - 1),
            _ => return Err(format!("the options are 1 to {count}").into()),
        },
        Some((PromptKind::Number, _)) => Response::Number(call.number()?),
        Some((PromptKind::Text, _)) => Response::Text(call.rest().into()),
        _ => Response::Continue,
    };
    call.end()?;
    call.world.respond(script, response)?;
    Ok(String::new())
}
