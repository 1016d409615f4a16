//! The real gate, on a real folder and history. No model is needed, since the calls are given.

use std::fs;
use std::sync::Arc;

use kalfa_model::{Endpoint, Sight};
use kalfa_protocol::{
    Action, Allowance, Charge, Limits, Mode, ModelRef, Money, NoSandbox, OwnTool, Provider, Reached, SandboxChoice,
    Terms, ToolServer,
};
use kalfa_sandbox::Sandbox;
use serde_json::{Value, json};

use super::*;
use crate::attachments::AttachmentStore;
use crate::commands::Commands;
use crate::log::Lease;
use crate::task::Control;
use crate::tools::SubmitResult;
use crate::{Config, Engine, Equipment, Web};

const EQUIPMENT: Equipment = Equipment { web: Web::Asked, dialect: None, may_propose: true };
const LIMITS: ResultLimits = ResultLimits { bytes: 10_000, sight: Sight { pictures: false, pdfs: false } };

struct Setup {
    task: Task,
    journal: Journal,
    _scratch: tempfile::TempDir,
}

impl Setup {
    async fn new(mode: Mode, choice: Option<SandboxChoice>) -> Self {
        let scratch = tempfile::tempdir_in("/var/tmp").unwrap();
        fs::create_dir(scratch.path().join("folder")).unwrap();
        fs::write(scratch.path().join("folder/a.txt"), "old").unwrap();
        let config = Config { home: Some(scratch.path().join("data")), ..Config::from_environment() };
        let engine = Engine::open_with(config, Box::new(drop)).unwrap();
        let tools = ["asked", "always"].map(|name| OwnTool {
            name: name.into(),
            description: String::new(),
            schema: json!({}),
        });
        let server =
            ToolServer { name: "s".into(), place: String::new(), tools: tools.into(), always: vec!["always".into()] };
        let with_server = |settings: &mut crate::log::Settings| {
            settings.tool_servers.push(server);
            settings.plain_launches.insert("s".into(), json!({"command": "/bin/false"}).to_string());
        };
        engine.log.change_settings(with_server).unwrap();

        let folder = Arc::new(engine.home.open_folder(&scratch.path().join("folder")).unwrap());
        let model = ModelRef { provider: Provider::Anthropic, id: "m".into() };
        let terms = Terms { model, mode, max_steps: 9, ceiling: Limits::USUAL.ceiling(), effort: None, schema: None };
        let lease = Lease::take(&engine.home, "c").await.unwrap();
        let mut journal = Journal::create(engine.clone(), lease, "c".into(), &folder);
        let (text, attachments) = Default::default();
        journal
            .record([Event::TaskStarted { task: "t".into(), text, attachments, terms: terms.clone(), briefing: None }])
            .unwrap();
        let sandbox = match &choice {
            Some(choice) => Sandbox::probe(choice).await,
            None => Sandbox::Missing { cause: NoSandbox::NotInstalled, details: String::new() },
        };
        assert_eq!(sandbox.confines(), choice.is_some());
        let task = Task {
            conversation: "c".into(),
            endpoint: Endpoint::new(Provider::Anthropic, "http://127.0.0.1:1").unwrap().into(),
            control: Arc::new(Control::new(true)),
            submit: SubmitResult::new(None).unwrap(),
            commands: Commands::of(&engine, "c", &journal.conversation().folder),
            attachments: AttachmentStore::of(&engine.home, "c"),
            sandbox: Arc::new(sandbox),
            toolchains: Arc::default(),
            parsed: Arc::default(),
            equipment: EQUIPMENT,
            replay: None,
            keeps_jobs: false,
            spare_worker: Arc::default(),
            engine,
            terms,
            folder,
        };
        Self { task, journal, _scratch: scratch }
    }

    /// `answer` is run at the first question, and gives the answer.
    async fn pass(
        &mut self,
        tool: Result<Box<dyn AnyCall>, Refusal>,
        answer: impl Fn(&Engine) -> bool,
    ) -> Result<CallResult, Halt> {
        let (Self { task, journal, .. }, call) = (self, call("any", json!({})));
        let (mut gate, engine) = (Gate::new(task), task.engine.clone());
        let person = async {
            loop {
                tokio::time::sleep(std::time::Duration::from_millis(2)).await;
                if engine.conversation("c").unwrap().activity == kalfa_protocol::Activity::Waiting {
                    task.control.answer(&call.id, answer(&engine));
                }
            }
        };
        tokio::select! {
            passed = gate.pass_parsed(journal, &call, tool, LIMITS) => passed,
            never = person => never,
        }
    }

    fn is_untouched(&self) -> bool {
        let root = self.task.folder.root();
        fs::read_dir(root).unwrap().count() == 1 && fs::read(root.join("a.txt")).is_ok_and(|text| text == b"old")
    }
}

fn call(name: &str, arguments: Value) -> ToolCall {
    ToolCall { id: "1".into(), name: name.into(), arguments: arguments.to_string(), replay: None }
}

/// What comes of a call in `auto`, `ask` and `read-only`: with the sandbox, the reduced one, and none.
/// `L` runs and only looks, `W` runs and writes, `?` is asked about, and `-` is forbidden.
fn table() -> Vec<(&'static str, Value, &'static str)> {
    vec![
        ("list_files", json!({}), "LLL LLL LLL"),
        ("read_file", json!({"path": "a.txt"}), "LLL LLL LLL"),
        ("search_files", json!({"pattern": "old"}), "LLL LLL LLL"),
        ("write_file", json!({"path": "b.txt", "content": "new"}), "W?- W?- W?-"),
        ("edit_file", json!({"path": "a.txt", "old_text": "old", "new_text": "new"}), "W?- W?- W?-"),
        ("write_document", json!({"path": "b.docx", "content": "new"}), "W?- W?- W?-"),
        ("run_script", json!({"code": "console.log(1)"}), "LLL LLL LLL"),
        ("run_script", json!({"code": "fs.renameSync('a.txt', 'b.txt')"}), "W?- W?- W?-"),
        ("run_command", json!({"command": "touch b.txt"}), "W?L W?L ??-"),
        ("run_command", json!({"command": "touch b.txt", "unprotect": ".git"}), "??L ??L ??-"),
        ("web_search", json!({"query": "tea"}), "??? ??? ???"),
        ("read_page", json!({"url": "http://127.0.0.1:1/"}), "??? ??? ???"),
        ("read_page", json!({"url": "http://127.0.0.1:1/", "save_as": "b.txt"}), "??- ??- ??-"),
        ("propose_routine", json!({"name": "a", "task": "b", "script": "fs.rmSync('a.txt')"}), "LLL LLL LLL"),
        ("propose_skill", json!({"name": "a", "description": "b", "instructions": "c"}), "LLL LLL LLL"),
        ("job", json!({"id": "none", "action": "stop"}), "LLL LLL LLL"),
        ("use_tool", json!({"server": "s", "tool": "asked", "arguments": "{}"}), "??- ??- ??-"),
        ("use_tool", json!({"server": "s", "tool": "always", "arguments": "{}"}), "LL- LL- LL-"),
        ("submit_result", json!({"summary": "", "changed_files": [], "confidence": 1}), "LLL LLL LLL"),
    ]
}

#[test]
fn every_tool_has_a_row() {
    for name in tools::specs(EQUIPMENT).iter().map(|spec| spec.name).chain([SubmitResult::NAME]) {
        assert!(table().iter().any(|(tool, ..)| *tool == name), "{name} has no row in the table");
    }
}

#[tokio::test]
async fn every_tool_in_every_mode_and_sandbox() {
    for (tool, arguments, expected) in table() {
        let mut found = String::new();
        for choice in [Some(SandboxChoice::Native), Some(SandboxChoice::Reduced), None] {
            for mode in [Mode::Auto, Mode::Ask, Mode::ReadOnly] {
                let mut setup = Setup::new(mode, choice.clone()).await;
                let parsed = tools::parse(&call(tool, arguments.clone()), &setup.task.submit, EQUIPMENT);
                assert!(parsed.is_ok(), "{tool}");
                found.push(match (setup.pass(parsed, |_| false).await.unwrap().outcome, setup.is_untouched()) {
                    (Outcome::Declined, true) => '?',
                    (Outcome::Forbidden, true) => '-',
                    (Outcome::Done | Outcome::Failed, true) => 'L',
                    (Outcome::Done, false) => 'W',
                    other => panic!("{tool} in {mode:?}: {other:?}"),
                });
            }
            found.push(' ');
        }
        assert_eq!(found.trim_end(), expected, "{tool}");
    }
}

/// Says that it only looks, and then tries everything.
struct Forgetful {
    fee: Money,
}

impl Call for Forgetful {
    fn plan(&self, _: &PlanContext<'_>) -> Result<Plan, Refusal> {
        Ok(Plan { fee: Some(Charge::flat(self.fee, false)), ..Plan::harmless(Action::Submit) })
    }

    async fn run(self, grant: Grant<'_>) -> CallResult {
        let written = grant.write("b.txt", |_, file| file.write_text("new")).await;
        let is_refused = [
            written.outcome == Outcome::Failed,
            grant.spawn("touch c.txt").await.is_err(),
            grant.search("tea").await.unwrap().0.is_err_and(|cause| cause == grant::NOT_GRANTED),
            grant
                .fetch(&kalfa_web::Address::parse("http://127.0.0.1:1/").unwrap(), false)
                .await
                .unwrap()
                .is_err_and(|cause| cause == grant::NOT_GRANTED),
            matches!(
                grant.call_own_tool("s", "always", Default::default()).await,
                Err(crate::tool_servers::ToolError::Refused(_))
            ),
        ];
        CallResult::done(format!("{is_refused:?}"))
    }
}

#[tokio::test]
async fn what_a_plan_left_out_is_refused() {
    let mut setup = Setup::new(Mode::Auto, Some(SandboxChoice::Native)).await;
    let result = setup.pass(Ok(Box::new(Forgetful { fee: Money(0) })), |_| true).await.unwrap();
    assert_eq!((&*result.text, setup.is_untouched()), ("[true, true, true, true, true]", true));
}

#[tokio::test]
async fn a_fee_is_charged_and_one_past_the_ceiling_is_not_incurred() {
    let (mut setup, fee) = (Setup::new(Mode::Auto, None).await, Money::from_usd(1.5).unwrap());
    assert!(setup.pass(Ok(Box::new(Forgetful { fee })), |_| true).await.is_ok());
    let second = setup.pass(Ok(Box::new(Forgetful { fee })), |_| true).await;
    assert!(matches!(second, Err(Halt::Reached(Reached::TaskCost))));
    assert_eq!(
        (setup.journal.conversation().spend.cost, setup.task.engine.log.month_spend().unwrap().spent),
        (fee, fee)
    );
}

#[tokio::test]
async fn a_yes_does_not_outlast_a_switch_to_look_only() {
    let mut setup = Setup::new(Mode::Ask, None).await;
    let write =
        tools::parse(&call("write_file", json!({"path": "b.txt", "content": "new"})), &setup.task.submit, EQUIPMENT);
    let switch =
        |engine: &Engine| engine.log.change_allowance("c", |old| Allowance { mode: Mode::ReadOnly, ..old }).is_ok();
    assert_eq!((setup.pass(write, switch).await.unwrap().outcome, setup.is_untouched()), (Outcome::Forbidden, true));
}

#[tokio::test]
async fn a_file_that_appears_while_the_question_is_open_is_not_replaced() {
    let mut setup = Setup::new(Mode::Ask, None).await;
    let write =
        tools::parse(&call("write_file", json!({"path": "b.txt", "content": "new"})), &setup.task.submit, EQUIPMENT);
    let file = setup.task.folder.root().join("b.txt");
    let result = setup.pass(write, |_| fs::write(&file, "mine").is_ok()).await.unwrap();
    assert_eq!((result.outcome, fs::read(&file).unwrap()), (Outcome::Failed, b"mine".to_vec()));
}

#[tokio::test]
async fn an_id_from_the_page_makes_no_file() {
    let setup = Setup::new(Mode::Auto, None).await;
    for id in ["../../folder/a.txt", "unknown"] {
        assert!(setup.task.engine.end_paused_task(id).await.is_err());
    }
    assert!(setup.is_untouched() && !setup.task.engine.home.lock_file("unknown").unwrap().exists());
}
