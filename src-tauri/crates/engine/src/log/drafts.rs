use kalfa_protocol::{Draft, Failure};

use super::{Log, from_json, to_json};

impl Log {
    pub fn drafts(&self) -> Result<Vec<(String, Draft)>, Failure> {
        self.read(|db| {
            db.prepare("SELECT place, draft FROM drafts")?
                .query_map([], |row| Ok(row.get(0).ok().zip(from_json(row, 1).ok())))?
                .filter_map(Result::transpose)
                .collect()
        })
    }

    pub fn save_draft(&self, place: &str, draft: &Draft) -> Result<(), Failure> {
        self.write(|db| match draft.text.is_empty() && draft.attachments.is_empty() {
            true => db.execute("DELETE FROM drafts WHERE place = ?", [place]),
            false => {
                db.execute("INSERT OR REPLACE INTO drafts (place, draft) VALUES (?, ?)", [place, &to_json(draft)?])
            }
        })
        .map(drop)
    }
}
