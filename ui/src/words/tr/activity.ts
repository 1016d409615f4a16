// The sentences are passive, so that no name needs a suffix that depends on its sound.

import type { Action, CallResult, Proposal } from "../../protocol";
import type { Words } from "..";
import { siteOf } from "../addresses";
import { duration, money, number, type Sentence } from "../format";
import { skillOf } from "../paths";
import { kindsIn, onlyName } from "../proposals";
import { web } from "./web";

type Verb = [running: string, done: string, failed: string, notDone: string, asked: string];

const VERBS = {
  list: ["inceleniyor", "incelendi", "incelenemedi", "incelenmedi", "incelensin mi"],
  read: ["okunuyor", "okundu", "okunamadı", "okunmadı", "okunsun mu"],
  search: ["aranıyor", "arandı", "aranamadı", "aranmadı", "aransın mı"],
  create: ["oluşturuluyor", "oluşturuldu", "oluşturulamadı", "oluşturulmadı", "oluşturulsun mu"],
  rewrite: ["baştan yazılıyor", "baştan yazıldı", "baştan yazılamadı", "baştan yazılmadı", "baştan yazılsın mı"],
  edit: ["değiştiriliyor", "değiştirildi", "değiştirilemedi", "değiştirilmedi", "değiştirilsin mi"],
  run: ["çalıştırılıyor", "çalıştırıldı", "çalıştırılamadı", "çalıştırılmadı", "çalıştırılsın mı"],
  stop: ["durduruluyor", "durduruldu", "durdurulamadı", "durdurulmadı", "durdurulsun mu"],
  check: ["denetleniyor", "denetlendi", "denetlenemedi", "denetlenmedi", "denetlensin mi"],
  use: ["kullanılıyor", "kullanıldı", "kullanılamadı", "kullanılmadı", "kullanılsın mı"],
  submit: ["teslim ediliyor", "teslim edildi", "teslim edilemedi", "teslim edilmedi", "teslim edilsin mi"],
  download: ["indiriliyor", "indirildi", "indirilemedi", "indirilmedi", "indirilsin mi"],
  propose: ["öneriliyor", "önerildi", "önerilemedi", "önerilmedi", "önerilsin mi"],
  work: ["yapılıyor", "yapıldı", "yapılamadı", "yapılmadı", "yapılsın mı"],
  deleted: ["siliniyor", "silindi", "silinemedi", "silinmedi", "silinsin mi"],
  renamed: [
    "yeniden adlandırılıyor",
    "yeniden adlandırıldı",
    "yeniden adlandırılamadı",
    "yeniden adlandırılmadı",
    "yeniden adlandırılsın mı",
  ],
  moved: ["taşınıyor", "taşındı", "taşınamadı", "taşınmadı", "taşınsın mı"],
  invalid: ["denetleniyor", "denetlendi", "anlaşılamadı", "atılmadı", "atılsın mı"],
} satisfies Record<string, Verb>;

const FORMS = { interrupted: 0, done: 1, failed: 2, declined: 3, forbidden: 3 };
const ASKED = 4;

/** Each kind of change is a clause, and the last one's verb ends the sentence. `form` is that of the verbs. */
function scriptPhrase(proposal: Proposal | null, form: number): [subject: Sentence, verb: Verb] {
  const clauses = kindsIn(proposal).map(([kind, files]) => {
    const name = onlyName(files);
    const verb = kind === "changed" ? VERBS.edit : kind === "created" ? VERBS.create : VERBS[kind];
    return { verb, files: name === null ? `${number(files.count)} dosya` : { name } };
  });
  const last = clauses.pop();
  if (!last) return [["Bir hesaplama"], VERBS.work];
  const earlier = clauses.flatMap(({ verb, files }) => [files, ` ${verb[form]?.replace(/ m[ıi]$/, "")}, `]);
  return [[...earlier, last.files], last.verb];
}

function phrase(action: Action, proposal: Proposal | null, form: number): [subject: Sentence, verb: Verb] {
  if (action.type === "read" && action.path.startsWith("help:")) return [["Yardım sayfası"], VERBS.read];
  if (action.type === "read" && action.path.startsWith("skill:"))
    return [[{ name: skillOf(action.path) }, " becerisi"], VERBS.read];
  const place = "path" in action && action.path !== "" ? { name: action.path.replace(/^attached:/, "") } : "Klasör";
  switch (action.type) {
    case "list":
    case "read":
    case "edit":
      return [[place], VERBS[action.type]];
    case "script":
      return scriptPhrase(proposal, form);
    case "search":
      return [[place, " içinde ", { name: action.pattern }], VERBS.search];
    case "write":
      return [[place], action.replaces ? VERBS.rewrite : VERBS.create];
    case "run":
      return [["Bir komut"], VERBS.run];
    case "job":
      return [["Çalışan bir komut"], action.stops ? VERBS.stop : VERBS.check];
    case "use":
      return [[{ name: action.server }, " sunucusunun ", { name: action.tool }, " aracı"], VERBS.use];
    case "web_search":
      return [["İnternette ", { name: action.query }], VERBS.search];
    case "read_page": {
      const site = { name: siteOf(action.url) };
      return action.save_as
        ? [[site, " sitesinden ", { name: action.save_as }], VERBS.download]
        : [[site, " sitesinde bir sayfa"], VERBS.read];
    }
    case "propose_routine":
      return [["Bir rutin"], VERBS.propose];
    case "propose_skill":
      return [["Bir beceri"], VERBS.propose];
    case "submit":
      return [["Sonuç"], VERBS.submit];
    case "invalid":
      return [["Modelin istediği bir adım"], VERBS.invalid];
  }
}

function facts(action: Action, { remark, millis, exit_code, count, web: found }: CallResult): string {
  if (found?.cost) return ` · ${money(found.cost)}`;
  if (remark?.type === "running" && action.type === "run") return "";
  if (action.type === "run") return ` · ${duration(millis)}${exit_code === 0 ? "" : " · bir sorun bildirdi"}`;
  return count === null ? "" : ` · ${number(count)} ${action.type === "list" ? "öğe" : "eşleşme"}`;
}

export const activity: Words["activity"] = {
  line(action, result, proposal = null) {
    const [subject, [running, done, failed, notDone]] = phrase(action, proposal, result ? FORMS[result.outcome] : 0);
    if (!result) return [...subject, ` ${running}…`];
    const endings = {
      done: ` ${done}${facts(action, result)}`,
      failed: ` ${failed}`,
      declined: ` ${notDone} · izin verilmedi`,
      forbidden: ` ${notDone} · Yalnızca bak`,
      interrupted: ` ${running}du, yarıda kesildi`,
    };
    return [...subject, endings[result.outcome]];
  },

  question(question, action, proposal = null) {
    const [subject, verb] = phrase(action, proposal, ASKED);
    const title = [...subject, ` ${verb[ASKED]}?`];
    switch (question.type) {
      case "ask_first":
        return {
          title,
          reason: action.type === "run" ? "Bu klasördeki dosyaları değiştirebilir ya da silebilir." : "",
        };
      case "irreversible":
        return {
          title: [`Geri getirilemeyecek ${number(question.files.count)} dosya değiştirilsin mi?`],
          reason: `Kalfa’da kopyası olmadığı için değişen ya da silinen şey geri alınamaz.${
            question.files.first.some(({ why }) => why === "linked_outside")
              ? " Ortak bir dosyadaki değişiklik klasörün dışına da yansıyabilir."
              : ""
          }`,
        };
      case "web":
        return { title: [web.question], reason: web.reason };
      case "address":
        return { title, reason: question.is_private ? web.private : web.unknown };
      case "git":
        return {
          title: ["Değişiklikler Git’e işlensin mi?"],
          reason: "Bu komut projenin Git geçmişini değiştirebilir. Geri al bunu da geri alır.",
        };
      case "file_open":
        return {
          title: [
            { name: question.path },
            ` dosyasını ${question.program ? `${question.program} programında` : "açık olduğu programda"} kapatın`,
          ],
          reason: "Kalfa’nın bu dosyayı değiştirmesi gerekiyor. Dosya kapanınca devam eder.",
        };
      case "own_tool":
        return { title, reason: "Bu araç korumalı alanın dışında çalışır; Kalfa orada yaptıklarını geri alamaz." };
      case "unsandboxed":
        return {
          title: ["Komut, korumalı alan olmadan çalıştırılsın mı?"],
          reason: "Bu klasörün dışı dahil, erişebildiğiniz her şeyi okuyabilir, değiştirebilir ya da gönderebilir.",
        };
    }
  },

  allow: "İzin ver",
  always: "Bu araca her zaman izin ver",
  sent: "Gönderilen bilgiler",
  decline: "İzin verme",
  closed: "Kapattım",
  leaveOpen: "Dosyaya dokunma",
  proposed: (kind, count) =>
    `${{ deleted: "Silme", changed: "Değiştirme", renamed: "Yeniden adlandırma", moved: "Taşıma", created: "Yeni" }[kind]} · ${number(count)} dosya`,
  script: "Betik",
  command: "Komut",
  output: "Çıktı",
  result: "Sonuç",
  before: "Önce",
  after: "Sonra",
  everyMatch: "Önce (her eşleşme)",
  content: "İçerik",
  noOutputYet: "Henüz çıktı yok",
  preparing: (tool) =>
    ({
      write_file: "Dosya yazılıyor",
      write_document: "Belge yazılıyor",
      edit_file: "Değişiklik hazırlanıyor",
      run_script: "Betik hazırlanıyor",
      run_command: "Komut hazırlanıyor",
    })[tool] ?? "Sonraki adım hazırlanıyor",
};
