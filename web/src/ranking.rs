//! The materials in order.

use crate::reply::{Form, Progress, Reply};
use cahr_design::{Column, Field, Ranked, Ranking, Request, Result, plot, rank_with_progress};
use cahr_io::csv::{push_number, push_text};
use cahr_model::batch::Tally;
use serde_json::json;

/// The rows on the page. Every built-in material fits, and a saved table has them all.
const MAX_SHOWN: usize = 100;

pub fn reply(request: &Request, form: Form, progress: Progress) -> Result<Reply> {
    let mut ranking = rank_with_progress(request, progress)?;
    Ok(match form {
        Form::Csv => Reply::file(table(&ranking)),
        Form::Svg => Reply::file(plot::ranking(&ranking).to_svg()),
        Form::Json => Reply::json_file(&ranking),
        Form::Shown(_) => {
            let more = ranking.ranked.len().saturating_sub(MAX_SHOWN);
            ranking.ranked.truncate(MAX_SHOWN);
            let entries = ranking
                .ranked
                .iter()
                .map(|entry| json!({"choice": entry.choice, "loss": entry.answer.loss().1, "tied": entry.tied}));
            Reply::shown(json!({
                "table": ranking.table(request.has(Field::Ambient)),
                "entries": entries.collect::<Vec<_>>(),
                "more": more,
                "refused": ranking.refused.len(),
                "refusals": refusals(&ranking),
            }))
        }
    })
}

/// Each refusal if they are few, and otherwise one for each cause.
fn refusals(Ranking { refused, .. }: &Ranking) -> Vec<String> {
    if refused.len() <= MAX_SHOWN {
        return refused.iter().map(|entry| format!("{}: {}", entry.choice, entry.error)).collect();
    }
    let mut tally = Tally::default();
    refused.iter().for_each(|entry| tally.count(Err(&entry.error), || entry.choice.to_string()));
    tally.refusals.iter().map(ToString::to_string).collect()
}

fn table(Ranking { ranked, refused, .. }: &Ranking) -> Vec<u8> {
    let columns: Vec<&Column> =
        Column::all().filter(|column| ranked.iter().any(|entry| (column.of)(&entry.answer).is_some())).collect();
    let names = columns.iter().map(|column| format!("{},", column.name)).collect::<String>();
    let mut text = format!("place,material,core,turns,{names}evidence,refusal\n").into_bytes();
    let answered = ranked.iter().map(|Ranked { place, choice, answer, .. }| (place.to_string(), choice, Ok(answer)));
    for (place, choice, outcome) in
        answered.chain(refused.iter().map(|entry| (String::new(), &entry.choice, Err(&entry.error))))
    {
        let turns = choice.turns.map(|turns| turns.to_string()).unwrap_or_default();
        for words in [&place, &choice.material, choice.core.unwrap_or_default(), &turns] {
            push_text(&mut text, words);
            text.push(b',');
        }
        for column in &columns {
            push_number(&mut text, outcome.ok().and_then(column.of).unwrap_or(f32::NAN));
            text.push(b',');
        }
        push_text(&mut text, &outcome.map(|answer| answer.evidence()).unwrap_or_default());
        text.push(b',');
        push_text(&mut text, &outcome.err().map(ToString::to_string).unwrap_or_default());
        text.push(b'\n');
    }
    text
}
