import type { Uncovered } from "../../protocol";
import type { Words } from "..";
import { number, size } from "../format";

const why = {
  too_large: "çok büyük",
  no_room: "geri alma alanına sığmıyor",
  unreadable: "okunamıyor",
  in_cloud: "yalnızca bulutta",
};

function uncovered({ count, first }: Uncovered): string {
  const [one] = first;
  const hasOneCause = one && count === first.length && first.every((file) => file.why === one.why);
  return `${number(count)} dosya ${hasOneCause ? why[one.why] : "geri getirilemez"}`;
}

export const undo: Words["undo"] = {
  tab: "Değişenler",
  kind: { created: "Yeni", modified: "Değişti", deleted: "Silindi", moved: "Taşındı" },
  subject: { file: "", folder: "klasör", link: "bağlantı", rebuildable: "program dosyaları", repository: "git verisi" },
  changed: (count) => `${number(count)} dosya değişti`,
  undone: "Geri alındı",
  undoneAll: (count) => `${number(count)} değişiklik geri alındı`,
  undoneSome: (undone, total) => `${number(total)} dosya değişti, ${number(undone)} tanesi geri alındı`,
  nothingChanged: "Hiçbir dosya değişmedi",
  more: (count) => `${number(count)} tane daha`,
  showMore: (count) => `Daha fazla göster (${number(count)} kaldı)`,
  review: "İncele",
  action: { undo: "Geri al", redo: "Yinele" },
  actionOnOne: { undo: "Bu dosyayı geri al", redo: "Değişikliği yeniden uygula" },
  restorable: "geri getirilebilir",
  unrestorable: "geri alınamaz",
  expired: "Bu görev artık geri alınamaz. Kopyaları yer açmak için silindi.",
  stopFirst: "Önce süren görevi durdurun",
  from: (path) => `Önceki yeri: ${path}`,
  none: "Bir görev dosyaları değiştirdiğinde burada inceleyebilirsiniz.",
  taskNumber: (index, count) => `Görev ${index} / ${count}`,
  earlierTask: "Önceki görev",
  laterTask: "Sonraki görev",
  before: "Önce",
  after: "Sonra",
  sameText: "Metin aynı. İzinleri, kodlaması ya da biçimi değişti.",
  noText: "İçinde gösterilecek bir şey yok.",
  notCopied: "Programlar yeniden oluşturabildiği için Kalfa bu klasörün kopyasını tutmaz.",
  omitted: (count) => `Değişen ${number(count)} satır daha var`,

  dialog: {
    title: { undo: "Bu değişiklikler geri alınsın mı?", redo: "Bu değişiklikler yinelensin mi?" },
    checking: "Klasör denetleniyor…",
    working: "Geri yükleniyor…",
    nothing: "Klasör zaten bu durumda.",
    lead: {
      undo: "Bir komut çalışırken değişen her şey göreve sayılır; listeyi gözden geçirin. “Yinele” bunu tersine çevirir.",
      redo: "“Geri al” bunu tersine çevirir.",
    },
    effect: {
      bring_back: "Geri getir",
      replace: "Geri yükle",
      move: "Taşı",
      remove: "Kaldır",
      remove_for_good: "Kalıcı sil",
      impossible: "Kopyası yok",
    },
    conflicts: (count) => `${number(count)} dosya sonradan yeniden değişti`,
    all: "Hepsi",
    resolution: { keep_mine: "Benimki kalsın", restore: "Geri yükle", keep_both: "İkisi de kalsın" },
    bothNote: "“İkisi de kalsın” seçilirse şimdiki dosyanın adına “(mine)” eklenir.",
    partly: "Bazı dosyalar geri yüklenemedi",
    failed: "Yazılamadı",
    blocked: "Yerlerinde daha yeni bir şey olduğu için dokunulmadı",
  },

  coverage: {
    title: "Neler geri alınabilir",
    all: (files) =>
      files > 1 ? `${number(files)} dosyanın hepsi geri getirilebilir` : "Her değişiklik geri alınabilir",
    uncovered,
    why,
    others: (files) => `${number(files)} dosya geri getirilebilir.`,
    protected: "Kalfa’da bunların kopyası yok; siz onaylamadıkça görevler bunları değiştiremez:",
    rebuildable:
      "Programlar bu klasörleri yeniden oluşturabildiği için kopyalanmazlar. Biri değişirse görev özeti bunu belirtir:",
    counting: "Geri alma hazırlanıyor…",
    preparing: (done, total) => `Geri alma hazırlanıyor · ${size(done)} / ${size(total)}`,
    paused: "Geri alma, ilk değişiklikten önce hazırlanır",
    prepare: "Şimdi hazırla",
    failed: "Geri alma hazır olmadığı için görevler dosya değiştiremez",
    vast: "Bu, ana klasörünüz ya da bir sürücünün tamamı. Geri almayı hazırlamak çok uzun sürebilir; görevler buradaki her şeye ulaşabilir.",
    useAnyway: "Yine de kullan",
    waiting: "Bu klasördeki başka bir görev bekleniyor…",
  },

  space: {
    title: "Geri alma",
    used: (used, quota) => `${size(used)} / ${size(quota)} kullanılıyor`,
    about: "Alan dolunca önce en eski görevlerin kopyaları silinir.",
    free: "Gereksiz alanı boşalt",
    freeAbout: "Hiçbir görevin ihtiyaç duymadığı kopyaları siler. Her görev yine geri alınabilir.",
    clear: "Tüm kopyaları sil…",
    clearWarning: "Bundan sonra önceki hiçbir görev geri alınamaz. Klasörleriniz olduğu gibi kalır.",
    clearConfirm: "Tüm kopyaları sil",
  },
};
