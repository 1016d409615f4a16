import type { Uncovered } from "../../protocol";
import type { Words } from "..";
import { number, size } from "../format";

const why = {
  too_large: "çok büyük",
  no_room: "geri alma alanına sığmıyor",
  unreadable: "okunamıyor",
  in_cloud: "yalnızca bulutta",
  linked_outside: "klasör dışındaki bir dosyayla ortak",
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
  did: {
    created: (count) => `${number(count)} yeni dosya`,
    deleted: (count) => `${number(count)} dosya silindi`,
    renamed: (count) => `${number(count)} dosyanın adı değişti`,
    moved: (count, folders) => `${number(count)} dosya ${folders > 1 ? `${number(folders)} klasöre ` : ""}taşındı`,
  },
  renamed: "Yeni ad",
  files: (count) => `${number(count)} dosya`,
  moreFolders: (count) => `${number(count)} klasör daha`,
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
  earlier: (count) => `Kalfa, ${number(count)} dosyanın daha eski bir sürümünü de saklıyor.`,
  goFurther: "Daha geriye git",
  stopFirst: "Önce süren görevi durdurun",
  none: "Bir görev dosyaları değiştirdiğinde burada inceleyebilirsiniz.",
  taskNumber: (index, count) => `Görev ${index} / ${count}`,
  earlierTask: "Önceki görev",
  laterTask: "Sonraki görev",
  before: "Önce",
  after: "Sonra",
  sameText: "Metin aynı. İzinleri, kodlaması ya da biçimi değişti.",
  noText: "İçinde gösterilecek bir şey yok.",
  listedWhole: "Bu klasörü bir program oluşturduğu için tek değişiklik olarak listelenir ve bütün olarak geri alınır.",
  omitted: (count) => `Değişen ${number(count)} satır daha var`,

  dialog: {
    title: { undo: "Bu değişiklikler geri alınsın mı?", redo: "Bu değişiklikler yinelensin mi?" },
    checking: "Klasör denetleniyor…",
    working: "Geri yükleniyor…",
    nothing: "Klasör zaten bu durumda.",
    lead: {
      undo: "Bir komut çalışırken kaydettikleriniz de listede olabilir; listeyi gözden geçirin. “Yinele” bunu tersine çevirir.",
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
    reason: {
      changed_since: { title: (count) => `${number(count)} dosya sonradan yeniden değişti`, lead: "", labels: {} },
      edited_new: {
        title: (count) => `${number(count)} yeni dosya sonradan düzenlendi`,
        lead: "Kaldırılırsa “Yinele” onu düzenlenmiş hâliyle geri getirir.",
        labels: { keep_mine: "Kalsın", restore: "Kaldırılsın" },
      },
      may_be_yours: {
        title: (count) => `${number(count)} değişiklik size ait olabilir`,
        lead: "Kalfa kapalıyken oldu ya da bir komut çalışırken dışarıdan geldi.",
        labels: { keep_mine: "Kalsın", restore: "Geri alınsın" },
      },
      earlier_version: {
        title: (count) => `${number(count)} dosyanın daha eski bir sürümü var`,
        lead: "“Yinele” şimdikini geri getirir.",
        labels: { keep_mine: "Bu kalsın", restore: "Eskisine dön" },
      },
      no_copy: {
        title: (count) => `${number(count)} dosya kopyalanamıyor`,
        lead: "Kalfa, geri getiremeyeceği bir dosyanın üzerine yazmaz.",
        labels: {},
      },
      only_for_good: {
        title: (count) => `${number(count)} dosya ancak kalıcı olarak silinebilir`,
        lead: "Kalfa kopya alamadığı için “Yinele” bunu geri getiremez. Size ait olmadığından emin olun.",
        labels: { keep_mine: "Kalsın" },
      },
    },
    all: "Hepsi",
    resolution: {
      keep_mine: "Benimki kalsın",
      restore: "Geri yükle",
      keep_both: "İkisi de kalsın",
      remove_for_good: "Kalıcı sil",
    },
    bothNote: "“İkisi de kalsın” seçilirse şimdiki dosyanın adına “(benim)” eklenir.",
    partly: "Bazı dosyalar geri yüklenemedi",
    failed: "Geri yüklenemedi",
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
    noRoom: "Önceki görevlerin kopyalarını silmek yer açar.",
    counting: "Geri alma hazırlanıyor…",
    preparing: (done, total) => `Geri alma hazırlanıyor · ${size(done)} / ${size(total)}`,
    paused: "Geri alma, ilk değişiklikten önce hazırlanır",
    prepare: "Şimdi hazırla",
    failed: "Geri alma hazır olmadığı için görevler dosya değiştiremez",
    vast: "Bu, ana klasörünüz ya da bir sürücünün tamamı. Geri almayı hazırlamak çok uzun sürebilir; görevler buradaki her şeye ulaşabilir.",
    useAnyway: "Yine de kullan",
    waiting: "Bu klasördeki başka bir görev bekleniyor…",
  },

  newStore: {
    title: "Geri alma için yeni bir depo başlatılsın mı?",
    lead: "Bundan sonra önceki görevler geri alınamaz. Bozuk depo yenisinin yanında saklanır; klasörleriniz olduğu gibi kalır.",
    confirm: "Yeni depo başlat",
  },

  space: {
    title: "Geri alma",
    used: (used, quota) => `${size(used)} / ${size(quota)} kullanılıyor`,
    about:
      "Alan dolunca 30 günden eski görevlerin kopyaları, en eskiden başlayarak silinir. Yine de yer yoksa Kalfa, dosyayı değiştirmeden önce sorar.",
    free: "Gereksiz alanı boşalt",
    freeAbout: "Hiçbir görevin ihtiyaç duymadığı kopyaları siler. Her görev yine geri alınabilir.",
    clear: "Tüm kopyaları sil…",
    clearWarning: "Bundan sonra önceki hiçbir görev geri alınamaz. Klasörleriniz olduğu gibi kalır.",
    clearConfirm: "Tüm kopyaları sil",
  },
};
