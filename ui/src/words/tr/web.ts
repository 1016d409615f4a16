import type { Words } from "..";

export const web: Words["web"] = {
  question: "Kalfa bu klasör için interneti kullansın mı?",
  reason:
    "Aramalar modelinizin sağlayıcısına gider ve her biri birkaç sent tutar. Siteler, Kalfa’nın hangi sayfalarını okuduğunu görür. Bu izni Ayarlar’dan geri alabilirsiniz.",
  allow: "Bu klasör için izin ver",
  unknown:
    "Bu adresi ne siz verdiniz ne de bir arama ya da sayfa. Bir adres dosyalarınızdaki sözcükleri taşıyabilir; önce bir bakın.",
  private: "Bu adres, yazıcı ya da modem gibi, bu bilgisayarda ya da kendi ağınızda.",
  query: "Arama",
  address: "Adres",
  sources: "Kaynaklar",
  searches: "İnternet aramaları",
  noSearch:
    "Bu modelin sağlayıcısı internette arama yapamıyor. Kalfa, adresini verdiğiniz bir sayfayı yine de okuyabilir.",
  listTitle: "Görevleri interneti kullanabilen klasörler",
  none: "Hiç yok. Bir görev ilk kez isteyince Kalfa sorar.",
  revoke: "İzni geri al",
};
