import type { Words } from "..";
import { compact, number } from "../format";

export const spend: Words["spend"] = {
  tab: "Harcama",
  task: "Bu görev",
  conversation: "Konuşma",
  month: "Bu ay",
  unknown: "Fiyatı bilinmiyor",
  local: "Bu bilgisayarda",
  of: (ceiling) => `/ ${ceiling}`,
  limit: (ceiling) => `Sınır ${ceiling}`,
  tokens: (count) => `${compact(count)} token`,
  breakdown: (tokens) =>
    `Token: ${number(tokens.input)} gönderildi, ${number(tokens.cache_read)} önbellekten okundu, ` +
    `${number(tokens.cache_write)} önbelleğe yazıldı, ${number(tokens.output)} alındı`,

  ceiling: {
    menu: "Üst sınır",
    upTo: (ceiling) => `En çok ${ceiling}`,
    other: "Başka bir tutar…",
    note: "Görev bunu aşmadan önce duraklar.",
    noteRunning: "Değişiklik sonraki adımdan itibaren geçerli olur. Süren yanıtın ücreti yine ödenir.",
    passed: (ceiling) =>
      `Bu görev, ${ceiling} olan üst sınırını aştı. Ya sağlayıcı Kalfa’nın ayırdığından fazlasını faturaladı ya da sınır sonradan düşürüldü.`,
    dollars: "Her görev için dolar",
    tokens: "Her görev için token",
    noPrice: (model, tokens) =>
      `Kalfa, ${model} modelinin fiyatını bilmediği için dolar sınırı uygulayamaz. Görev ${tokens} olunca duraklar.`,
  },

  pause: {
    title: {
      task_cost: "Bu görevin üst sınırında duraklatıldı",
      task_tokens: "Bu görevin token sınırında duraklatıldı",
      month: "Bu ayın üst sınırında duraklatıldı",
    },
    lead: "Sonraki adım kalan tutarı aşabilirdi. Hiçbir şey kaybolmadı.",
    add: {
      task_cost: "$1 ekle ve sürdür",
      task_tokens: "500 bin token ekle ve sürdür",
      month: "Bu aya $1 ekle ve sürdür",
    },
    keep: "Durdur, böyle kalsın",
    change: "Üst sınırı değiştir",
    month: (spent, limit) => `Bu ay: ${spent} / ${limit}.`,
    waiting: "Bu ayın kalan tutarına ihtiyaç duyabilecek başka görevler bekleniyor…",
  },

  limits: {
    title: "Üst sınırlar",
    task_cost: "Her görev, dolar olarak",
    month_cost: "Her ay, dolar olarak",
    task_tokens: "Fiyat bilinmiyorsa token",
    max_steps: "Duraklamadan önceki adım sayısı",
    scope: "Yeni konuşmalar bu görev sınırlarıyla başlar. Açık bir konuşmanınkini görev kutusundan değiştirin.",
    badAmount: "2 ya da 0,50 gibi, en çok bir milyon olan bir tutar girin.",
    badCount: "1 ya da daha büyük bir tam sayı girin.",
  },

  price: {
    enter: "Fiyatını gir",
    change: "Fiyatını değiştir…",
    title: (model) => `${model} fiyatı`,
    lead: "Sağlayıcının fiyat listesinden, bir milyon token için dolar. Üst sınırlar ancak bunlar kadar doğrudur.",
    input: "Girdi",
    output: "Çıktı",
    save: "Kaydet",
    forget: "Bu fiyatı unut",
  },

  report: {
    earlier: "Önceki ay",
    later: "Sonraki ay",
    none: "Bu ayda hiç harcama yok.",
    byDay: "Günlere göre harcama",
    tasks: "Göreve göre",
    deleted: "Silinmiş bir görev",
    folders: "Klasöre göre",
    models: "Modele göre",
    carried: "Önceki geçmişten",
    saved: (amount) => `Önbellek sayesinde ${amount} tasarruf edildi.`,
    estimated: (amount) => `Bazı isteklerin sayımı gelmediği için ${amount} tahminidir.`,
    unknown: (tokens) => `${tokens} için fiyat bilinmiyor; toplama katılmadı.`,
    export: "CSV olarak dışa aktar…",
    exportTitle: "Harcamayı dışa aktar",
    exported: "Dışa aktarıldı.",
  },

  effort: {
    menu: "Çaba",
    auto: "Otomatik",
    name: { low: "Düşük", medium: "Orta", high: "Yüksek", xhigh: "Çok yüksek", max: "En yüksek" },
    note: "Çaba arttıkça model daha uzun düşünür ve daha çok harcar.",
  },
};
