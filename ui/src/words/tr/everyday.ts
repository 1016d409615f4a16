import type { everyday as english } from "../en/everyday";

export const everyday: typeof english = {
  copy: "Kopyala",
  copied: "Kopyalandı",
  offline: "Bu bilgisayar çevrimdışı görünüyor. Kalfa, modele ulaşmak için internete ihtiyaç duyar.",
  transcript: "Konuşma",

  manage: {
    menu: "Bu konuşma",
    rename: "Yeniden adlandır…",
    renameTitle: "Konuşmayı yeniden adlandır",
    name: "Ad",
    save: "Kaydet",
    markdown: "Markdown olarak dışa aktar…",
    json: "JSON olarak dışa aktar…",
    exportTitle: "Konuşmayı dışa aktar",
    you: "Siz",
    delete: "Sil…",
    deleteTitle: "Bu konuşma silinsin mi?",
    deleteLead: "Kalıcı olarak silinir ve görevleri artık geri alınamaz. Klasörünüzdeki dosyalar olduğu gibi kalır.",
    deleteConfirm: "Sil",
  },

  quit: {
    title: "Kalfa çalışırken çıkılsın mı?",
    lead: "Süren görevler ve komutlar durur. Bir görevi daha sonra sürdürebilir ya da geri alabilirsiniz.",
    confirm: "Durdur ve çık",
    stay: "Çalışmaya devam et",
  },

  look: {
    title: "Görünüm",
    language: "Dil",
    theme: "Tema",
    languages: { system: "Otomatik", en: "English", tr: "Türkçe" },
    themes: { system: "Otomatik", light: "Açık", dark: "Koyu" },
  },

  about: {
    lead: "Kalfa yalnızca seçtiğiniz sağlayıcıya, bir de izin verdiğiniz sitelere, araçlara ve güncelleme adresine bağlanır.",
    diagnostics: "Tanı bilgileri",
    note: "Sorun bildirmek içindir. Kaydedilen rapora Kalfa’nın günlüğü de eklenir. İkisinde de anahtar, dosya, dosya yolu ya da mesaj yoktur.",
    copy: "Tanı bilgilerini kopyala",
    save: "Rapor kaydet…",
    saveTitle: "Rapor kaydet",
    saved: "Kaydedildi.",
  },
};
