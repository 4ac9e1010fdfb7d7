// React Native is an install of its own. These let the root check all else; `npm run test:mobile` uses the real types.

declare module "react-native";
declare module "react-native-webview";
