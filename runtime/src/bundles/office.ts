export { xlsx } from "../office/book";
export { slides } from "../office/slides";
export { word } from "../office/word";
