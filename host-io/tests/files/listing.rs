use std::fs;

use cahr_io::listing::{self, Conditions};

#[test]
fn a_list_overrules_the_common_settings_where_it_has_a_value() {
    let folder = tempfile::tempdir().unwrap();
    let list = folder.path().join("list.csv");
    fs::write(&list, "File,T (°C),Delay (ns),note\nrun 1001 a.csv,90,,\nrun 1002 b.csv,,2,again\n").unwrap();
    let common = Conditions { temperature_c: Some(25.0), turns: Some(10.0), ..Conditions::default() };
    let expected = vec![
        (folder.path().join("run 1001 a.csv"), Conditions { temperature_c: Some(90.0), ..common.clone() }),
        (folder.path().join("run 1002 b.csv"), Conditions { delay_s: Some(2e-9), ..common.clone() }),
    ];
    assert_eq!(listing::read(&list, &common, &[]), Ok(expected));

    fs::write(&list, "file,gain\na.csv,10\n").unwrap();
    assert!(listing::read(&list, &common, &[]).unwrap_err().cause.contains("`gain` holds numbers"));
}
