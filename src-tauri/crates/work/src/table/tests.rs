use serde_json::{Value as Json, json};

use super::*;

/// Gives the rows as arrays and the notes, or the error.
fn read(files: &[&str], options: Json) -> std::result::Result<(Json, String), String> {
    let files = files.iter().enumerate().map(|(number, text)| Ok((format!("{number}.csv"), text.as_bytes().to_vec())));
    let table = Table::of(files, &serde_json::from_value(options).unwrap()).map_err(|fault| fault.message)?;
    let mut rows = Vec::new();
    let notes = table.read(|_, row| {
        rows.push(json!(row));
        Ok(())
    });
    let notes = notes.unwrap();
    Ok((rows.into(), notes.join("\n")))
}

fn rows(text: &str) -> Json {
    read(&[text], json!({})).unwrap().0
}

fn notes(text: &str) -> String {
    read(&[text], json!({})).unwrap().1
}

fn error(text: &str) -> String {
    read(&[text], json!({})).unwrap_err()
}

#[test]
fn any_mix_of_everyday_habits_gives_the_same_rows() {
    let expected = json!([["Işık, Ltd", "2026-01-31", 1250.5, "007"], ["Çay; şeker", "2026-02-03", -80.0, "12"]]);
    let dates = [
        ["2026-01-31", "2026-02-03"],
        ["31.01.2026", "3.2.2026"],
        ["1/31/2026", "2/3/2026"],
        ["31 Ocak 2026", "3 Şub 2026"],
    ];
    let amounts = [["1250.5", "-80"], ["1.250,50", "-80,00"], ["$1,250.50", "($80.00)"], ["1 250,5 TL", "80 TL-"]];
    for mut chance in (0..500).map(fastrand::Rng::with_seed) {
        let (dates, amounts) = (chance.choice(dates).unwrap(), chance.choice(amounts).unwrap());
        let mut lines = vec![
            vec!["Ad", "Tarih", "Tutar", "Kod"],
            vec!["Işık, Ltd", dates[0], amounts[0], "007"],
            vec!["Çay; şeker", dates[1], amounts[1], "12"],
        ];
        let extras = [(2, vec![""; 4]), (0, vec![""]), (0, vec!["Rapor", "2026"]), (0, vec!["Satışlar"])];
        for (at, line) in extras.into_iter().filter(|_| chance.bool()) {
            lines.insert(at, line);
        }
        let mut writer = csv::WriterBuilder::new();
        writer.flexible(true).delimiter(*chance.choice(b",;\t|").unwrap());
        writer.terminator(if chance.bool() { csv::Terminator::CRLF } else { csv::Terminator::Any(b'\n') });
        let mut writer = writer.from_writer(Vec::new());
        lines.iter().for_each(|line| writer.write_record(line).unwrap());
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        assert_eq!(rows(&text), expected, "{text}");
    }
}

#[test]
fn one_column_is_not_split_at_its_commas() {
    assert_eq!(rows("Tutar\n1,5\n2,25\n"), json!([[1.5], [2.25]]));
    assert_eq!(rows("Ad\nAli\nVeli\nIşık, Ltd\nCan\n"), json!([["Ali"], ["Veli"], ["Işık, Ltd"], ["Can"]]));
}

#[test]
fn what_could_give_a_wrong_total_is_an_error() {
    assert!(error("a,b\nx,1.250\n").contains("\"b\" can be read two ways"));
    assert!(error("a;b\nx;1.5\ny;2,5\n").contains("both a decimal point"));
    assert!(error("a,b\nx,13/1/2026\ny,1/13/2026\n").contains("with the month first"));
    assert!(error("a,b,c\nx,y,1\nx,y,2\n\nx,y,1,5\n").contains("row 5 has more cells"));
    assert!(error("a,b\r\n\r\nx,\"1\r\ny,2\r\n").contains("opens in row 3"));
    assert!(error("<html><table></table></html>").contains("web page"));
}

#[test]
fn only_a_files_own_columns_decide_and_that_is_said() {
    assert_eq!(rows("a;b\n1.250;2,5\n"), json!([[1250.0, 2.5]]));
    assert!(notes("a;b\n1.250;2,5\n").contains("decimal comma"));
    assert!(error("a;b\n120.01;1.250\n").contains("two ways"));
    assert!(read(&["a;b\nx;1.250", "a,b\nx,12.5"], json!({})).unwrap_err().contains("two ways"));
    let (stacked, said) = read(&["İl;Gün\n06;2026-04-03", "GÜN;IL;Not\n13/4/2026;34;x"], json!({})).unwrap();
    assert_eq!(stacked, json!([["06", "2026-04-03", null], ["34", "2026-04-13", "x"]]));
    assert!(said.contains("0.csv: it has no column \"Not\"") && said.contains("leading zeros"), "{said}");
}

#[test]
fn a_total_goes_only_if_it_is_called_one_and_is_one() {
    let table = |last| format!("Ad,Tutar\na,1\nb,2\nc,4\n{last}\n");
    for (last, count, said) in [("Genel Toplam,7", 3, "left out"), ("Total,9", 4, "KEPT"), (",7", 4, "KEPT")] {
        assert_eq!(
            (rows(&table(last)).as_array().unwrap().len(), notes(&table(last)).contains(said)),
            (count, true),
            "{last}"
        );
    }
    assert_eq!(notes(&table("d,7")), "");
    assert_eq!(read(&[&table("Toplam,7")], json!({"total": true})).unwrap().0[3], json!(["Toplam", 7.0]));
}

#[test]
fn rows_that_may_spoil_a_sum_are_kept_and_named() {
    let cases = [
        ("Ay,Gelir,Gider\na,10,1\nb,20,2\nc,30,4\nYıllık,60,7", "KEPT"),
        ("Ad,Tutar\na,10\nb,20\nc,6\n,36\nOrtalama,12", "KEPT"),
        ("Ad,Tutar\na,10\nb,20\nc,5\n,35\nd,1\ne,2\nf,4\ng,1\nh,3\ni,2", "KEPT"),
        ("Ad,Tutar\na,10.4\nb,20.4\nc,5.4\n,36", "KEPT"),
        ("Firma;Tutar;İskonto\nShell;100;0\nOpet;300;5\nBP;70;0\nTotal Enerji;250;5", "KEPT"),
        ("Ad,Adet,Tutar\na,1,10\nb,20\nc,3,30", "fewer cells"),
    ];
    for (text, said) in cases {
        assert_eq!(
            (rows(text).as_array().unwrap().len(), notes(text).contains(said)),
            (text.lines().count() - 1, true),
            "{text}"
        );
    }
    assert!(notes("Item,Qty\n\"Big pipe,3\nnut,4\n5\" bolt,5\nx,6").contains("stray quote"));
}

#[test]
fn strays_currencies_and_odd_headers_are_named() {
    let text = "a,b\nx,1\nx,2\nx,#N/A\nx,about 3\n";
    assert_eq!(rows(text), json!([["x", 1.0], ["x", 2.0], ["x", null], ["x", "about 3"]]));
    assert!(notes(text).contains("\"#N/A\" in row 4") && notes(text).contains("\"about 3\" in row 5"));
    assert_eq!(rows("a,b\nx,$5\ny,€5\n"), json!([["x", "$5"], ["y", "€5"]]));
    assert!(notes("a,b\nx,$5\ny,€5\n").contains("different currencies"));
    assert!(notes("a,A,\n1,2,3\n").contains("\"A_2\", \"column3\""));
    assert!(notes("x,5\ny,6\n").contains("looks like data"));
    assert_eq!(
        read(&["x,5\ny,6"], json!({"header": 0, "text": ["column2"]})).unwrap().0,
        json!([["x", "5"], ["y", "6"]])
    );
    assert_eq!(rows("a,b\nx,1\na,b\ny,2\n"), json!([["x", 1.0], ["y", 2.0]]));
}

#[test]
fn fuzzed_tables_never_panic() {
    let samples = [
        "sep=;\r\nRapor\r\n\r\nAd;Tarih;Tutar\r\n\"a;b\";31 Ocak 2026 1:05 PM;(₺1.250,50)\r\nç;1/2/26;%5\r\nToplam;;5\r\n",
    ];
    kalfa_fuzz::fuzz(&samples, |file| {
        if let Ok(table) = Table::of([Ok((String::new(), file.to_vec()))].into_iter(), &Options::default()) {
            table.read(|_, row| Ok(serde_json::to_writer(std::io::sink(), row)?)).unwrap();
        }
    });
}
