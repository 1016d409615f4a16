//! The fonts that ship with Kalfa. Their letters are as wide as those of Calibri, Arial, Times and Courier.

macro_rules! fonts {
    ($($package:literal $family:literal: $($style:literal)*;)*) => {
        &[$($(include_bytes!(concat!(
            "../../../../runtime/node_modules/@expo-google-fonts/", $package, "/", $style, "/", $family, "_", $style, ".ttf"
        )),)*)*]
    };
}

/// `runtime/src/bundles/pdf.ts` counts on the order of the first four families.
pub const ALL: &[&[u8]] = fonts! {
    "carlito" "Carlito": "400Regular" "700Bold" "400Regular_Italic" "700Bold_Italic";
    "arimo" "Arimo": "400Regular" "700Bold" "400Regular_Italic" "700Bold_Italic";
    "tinos" "Tinos": "400Regular" "700Bold" "400Regular_Italic" "700Bold_Italic";
    "cousine" "Cousine": "400Regular" "700Bold" "400Regular_Italic" "700Bold_Italic";
    "noto-sans-arabic" "NotoSansArabic": "400Regular";
    "noto-sans-math" "NotoSansMath": "400Regular";
    "noto-sans-symbols-2" "NotoSansSymbols2": "400Regular";
};
