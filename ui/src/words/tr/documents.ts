import type { Measure } from "../../protocol";
import type { Words } from "..";
import { number } from "../format";

const measure: Record<Measure, string> = {
  megabytes: "MB",
  unpacked_megabytes: "MB (açılmış hâli)",
  pages: "sayfa",
  cells: "hücre",
  megapixels: "megapiksel",
  megabytes_of_memory: "MB okuma belleği",
  seconds: "saniyelik okuma",
};

export const documents: Words["documents"] = {
  unreadable(cause) {
    switch (cause.type) {
      case "damaged":
        return "Bu dosya bozuk ya da eksik. Başka bir kopyasını deneyin.";
      case "password":
        return "Bu dosya parolayla korunuyor. Parolasız bir kopyasını kaydedin.";
      case "too_large":
        return `Bu dosya ${number(cause.most)} ${measure[cause.measure]} sınırını aşıyor. Daha küçük parçalara bölün.`;
      case "format":
        return `Kalfa .${cause.format} dosyalarını okuyamaz. Dosyayı docx, xlsx, pptx, PDF ya da JPEG olarak kaydedin.`;
    }
  },
  notSeen: "Bu model resimleri ya da taranmış sayfaları göremez. Resim görebilen bir model seçin.",
  refused: "Sağlayıcı bir resmi ya da taramayı kabul etmedi; görev onsuz sürüyor.",
  crowdedOut: "Yer açmak için önceki resimler çıkarıldı. Model onları yeniden okuyabilir.",
  page: (page) => `Sayfa ${number(page)}`,
  slide: (slide) => `Slayt ${number(slide)}`,
  hidden: (sheet) => `${sheet} (gizli)`,
  sameCells: "Hiçbir hücrenin içeriği değişmedi.",

  attach: {
    button: "Dosya ekle",
    about: "Dosya ekleyin. Sürükleyip bırakabilir, yapıştırabilir ya da bu klasörden seçmek için @ yazabilirsiniz.",
    list: "Ekler",
    remove: (name) => `Çıkar: ${name}`,
    pasted: "Yapıştırılan resim",
    files: "Bu klasördeki dosyalar",
    noMatch: "Eşleşen dosya yok.",
    unread: "Okunamadı.",
  },

  instructions: {
    this_folder: "Bu klasör için talimatlar",
    all_folders: "Tüm klasörler için talimatlar",
    about: {
      this_folder: "Model bunları buradaki her görevde okur. AGENTS.md dosyasında saklanırlar.",
      all_folders: "Model bunları her görevde okur. Kalfa’nın izinlerini değiştiremezler.",
    },
    example: "Örneğin: Tutarları TL olarak yaz. “Asıllar” klasöründeki dosyaları hiç değiştirme.",
    save: "Kaydet",
    saved: "Kaydedildi. Sonraki görevden itibaren geçerli.",
  },
};
