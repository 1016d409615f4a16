// The sentences are passive, so that no name needs a suffix that depends on its sound.

import type { Action, CallResult } from "../../protocol";
import type { Words } from "..";
import { duration, number, type Sentence } from "../format";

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
  invalid: ["denetleniyor", "denetlendi", "anlaşılamadı", "atılmadı", "atılsın mı"],
} satisfies Record<string, Verb>;

function phrase(action: Action): [subject: Sentence, verb: Verb] {
  const place = "path" in action && action.path !== "" ? { name: action.path.replace(/^attached:/, "") } : "Klasör";
  switch (action.type) {
    case "list":
    case "read":
    case "edit":
      return [[place], VERBS[action.type]];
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
    case "submit":
      return [["Sonuç"], VERBS.submit];
    case "invalid":
      return [["Modelin istediği bir adım"], VERBS.invalid];
  }
}

function facts(action: Action, { remark, millis, exit_code, count }: CallResult): string {
  if (remark?.type === "running" && action.type === "run") return " · arka planda sürüyor";
  if (action.type === "run") return ` · ${duration(millis)}${exit_code === 0 ? "" : " · bir sorun bildirdi"}`;
  return count === null ? "" : ` · ${number(count)} ${action.type === "list" ? "öğe" : "eşleşme"}`;
}

export const activity: Words["activity"] = {
  line(action, result) {
    const [subject, [running, done, failed, notDone]] = phrase(action);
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

  question(question, action) {
    const [subject, verb] = phrase(action);
    const title = [...subject, ` ${verb[4]}?`];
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
      run_command: "Komut hazırlanıyor",
    })[tool] ?? "Sonraki adım hazırlanıyor",
};
