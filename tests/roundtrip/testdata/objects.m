@protocol Greeter
- (id)greet:(id)other;
@end
__attribute__((objc_root_class))
@interface Person <Greeter>
#if __clang_major__ >= 22 // older releases swap the two names as they read them
@property(nonatomic, getter=isAwake, setter=wake:) int awake;
#else
@property(nonatomic) int awake;
#endif
@property(strong) id friend;
+ (instancetype)alloc;
@end
@implementation Person { __weak id _last; }
+ (instancetype)alloc { return 0; }
- (id)greet:(id)other {
  __block int count = 0;
  id (^visit)(id) = ^(id whom) { count++; return [whom greet:self]; };
  @autoreleasepool {
    @try { _last = visit(other); } @catch (Person *p) { @throw; } @finally { self.awake = count; }
  }
  @synchronized(self) { for (id each in other) self.friend = each; }
  return [Person alloc];
}
@end
