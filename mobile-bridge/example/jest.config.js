module.exports = {
  preset: "@react-native/jest-preset",
  testMatch: ["<rootDir>/tests/*.test.tsx"],
  testTimeout: 180_000,
  transformIgnorePatterns: ["node_modules/(?!(react-native|@react-native|bothy-mobile)/)"],
};
