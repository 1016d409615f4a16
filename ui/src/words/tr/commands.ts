import type { Exceeded } from "../../protocol";
import type { Words } from "..";
import { documents } from "./documents";
import { tools } from "./tools";
import { web } from "./web";

const exceeded: Record<Exceeded, string> = {
  processes: "Çok fazla program başlattığı için Kalfa onu sonlandırdı.",
  memory: "Bilgisayarın belleğini fazla kullandığı için Kalfa onu sonlandırdı.",
  open_port: "Başka bilgisayarların erişebileceği bir sunucu başlattığı için Kalfa onu sonlandırdı.",
  temporary_space: "Çok fazla geçici dosya yazdığı için Kalfa onu sonlandırdı.",
  disk: "Diski doldurmak üzere olduğu için Kalfa onu sonlandırdı.",
};

const PROGRAMS: [RegExp, string][] = [
  [/^(python|pip)[\d.]*$/, "Python (python.org ya da sisteminizin uygulama mağazası)"],
  [/^(node|npm|npx)$/, "Node.js (nodejs.org)"],
  [/^git$/, "Git (git-scm.com)"],
];

export const commands: Words["commands"] = {
  remark(remark) {
    switch (remark.type) {
      case "running":
        return null;
      case "no_search":
        return web.noSearch;
      case "sign_in":
        return tools.wantsSignIn(remark.server);
      case "not_seen":
        return documents.notSeen;
      case "unreadable":
        return documents.unreadable(remark.cause);
      case "exceeded":
        return exceeded[remark.limit];
      case "missing": {
        const known = PROGRAMS.find(([pattern]) => pattern.test(remark.program))?.[1];
        const advice = known ? ` Görev onsuz olmuyorsa ${known} kurun ve Kalfa’yı yeniden başlatın.` : "";
        return `Kalfa bu bilgisayarda ${remark.program} adlı bir program bulamadı.${advice}`;
      }
    }
  },

  jobs: {
    running: "Çalışıyor",
    stop: "Bu komutu durdur",
    note: "Durana kadar bu klasördeki değişiklikler bu göreve sayılır.",
    goesOn: "Arka planda sürüyor.",
    over: "Arka planda sürdü ve sona erdi.",
    ended: {
      finished: "Arka planda tamamlandı.",
      stopped: "Durduruldu.",
      failed: "Arka planda bir hatayla sona erdi.",
    },
    stopsFirst: "Bu klasörde hâlâ çalışan komutlar önce durdurulur.",
  },

  host: {
    title: (host) => `${host} adresine bağlanılsın mı?`,
    lead: "Bir komut bu siteye ulaşmak istiyor. Bu klasördeki dosyaları oraya gönderebilir.",
    leadPrivate:
      "Bir komut bu bilgisayara ya da kendi ağınızdaki bir cihaza ulaşmak istiyor. Orada çalışan programları kontrol edebilir.",
    show: "Komutu göster",
    once: "Bir kez izin ver",
    onceAbout: "Sonraki göreve kadar",
    always: "Bu klasör için her zaman",
    no: "İzin verme",
    listTitle: "Komutların ulaşabileceği siteler",
    none: "Hiç yok. Bir komut isteyince Kalfa sorar.",
    revoke: "Kaldır",
  },

  preview: {
    tab: "Önizleme",
    none: "Bir görev web sayfası yaptığında ya da sunucu başlattığında burada görürsünüz.",
    server: (port) => `${port} numaralı porttaki sunucu`,
    stopped: "Sunucu durdu.",
    menu: "Gösterilen",
    reload: "Yenile",
    browser: "Tarayıcıda aç",
    frame: "Sayfanın önizlemesi",
    note: "Yalnızca bu klasörden ve her zaman izin verdiğiniz sitelerden yüklenir.",
  },

  file: {
    open: "Aç",
    openIn: (program) => `${program} ile aç`,
    reveal: "Klasörde göster",
    warningTitle: "Bu dosya açılsın mı?",
    anyway: "Yine de aç",
  },
};
