// Registers BothyModule.swift with React Native, whose macros Swift cannot use.

#import <React/RCTBridgeModule.h>
#import <React/RCTEventEmitter.h>

@interface RCT_EXTERN_REMAP_MODULE (Bothy, BothyModule, RCTEventEmitter)
RCT_EXTERN_METHOD(load : (RCTPromiseResolveBlock)resolve reject : (RCTPromiseRejectBlock)reject)
RCT_EXTERN_METHOD(receive : (NSString *)frame)
RCT_EXTERN_METHOD(close)
@end
